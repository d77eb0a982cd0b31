//! Seconds since 1970-01-01 00:00 UTC. A timestamp with no zone is on the session's clocks.

use velox_core::prelude::*;

use super::error::Error;
use super::moment::Moment;
use super::session::Session;
use super::zones::offset_zone;

/// The instant to the nearest millisecond, as in Presto: a double holds little more.
#[inline(always)]
fn instant(seconds: f64, zone: Zone) -> Result<ZonedTimestamp, Error> {
    if !seconds.is_finite() {
        return Err(Error::NotFinite);
    }
    // The fraction is scaled alone, so that the whole seconds stay exact.
    let whole = seconds.floor();
    let millis = (whole * 1000.0 + ((seconds - whole) * 1000.0 + 0.5).floor()) as i64;
    Ok(ZonedTimestamp::new(millis, zone)?)
}

/// What the session's clocks show `seconds` after 1970-01-01 00:00 UTC, to the nearest millisecond.
///
/// ```sql
/// from_unixtime(1700000000.25) => 2023-11-14 22:13:20.250
/// from_unixtime(1e300) => error
/// ```
#[udf(total)]
fn from_unixtime(seconds: f64, session: Shared<'_, Session>) -> Result<Timestamp, Error> {
    let millis = instant(seconds, Zone::UTC)?.ticks() as i64;
    let offset = if session.zone == Zone::UTC { 0 } else { session.zone.offset_at(millis.div_euclid(1000)) };
    // 52 bits of milliseconds leave room for the offset and for three more digits.
    Ok(Timestamp::from_ticks((millis + i64::from(offset) * 1000) * 1000))
}

/// The instant `seconds` after 1970-01-01 00:00 UTC, to the nearest millisecond, shown in `zone`.
///
/// ```sql
/// from_unixtime(0, 'Asia/Kathmandu') => 1970-01-01 05:30:00.000 Asia/Kathmandu
/// from_unixtime(0, 'Mars/Olympus') => error
/// ```
#[udf(name = "from_unixtime", total)]
fn from_unixtime_in(seconds: f64, zone: Prepared<'_, Zone>) -> Result<ZonedTimestamp, Error> {
    instant(seconds, *zone)
}

/// The instant `seconds` after 1970-01-01 00:00 UTC, shown `hours` plus `minutes` ahead of UTC.
///
/// ```sql
/// from_unixtime(0, -3, -30) => 1969-12-31 20:30:00.000 -03:30
/// from_unixtime(0, 9223372036854775807, -9223372036854775807) => error
/// ```
#[udf(name = "from_unixtime", total)]
fn from_unixtime_at_offset(seconds: f64, hours: i64, minutes: i64) -> Result<ZonedTimestamp, Error> {
    let offset = hours.checked_mul(60).and_then(|whole| whole.checked_add(minutes));
    instant(seconds, offset_zone(offset.ok_or(TimeError::UnknownZone)?)?)
}

/// The instant `nanos` nanoseconds after 1970-01-01 00:00 UTC, shown in the session's zone.
///
/// ```sql
/// from_unixtime_nanos(1700000000123456789) => 2023-11-14 22:13:20.123456789 UTC
/// ```
#[udf(total)]
fn from_unixtime_nanos(nanos: i64, session: Shared<'_, Session>) -> Result<ZonedTimestamp<9>, TimeError> {
    ZonedTimestamp::new(nanos, session.zone)
}

/// The seconds since 1970-01-01 00:00 UTC.
///
/// ```sql
/// to_unixtime(TIMESTAMP '1969-12-31 23:59:58.5') => -1.5
/// to_unixtime(from_unixtime(86400.25, 'Asia/Tokyo')) => 86400.25
/// ```
#[udf(total, T = [Timestamp, Timestamp<9>, ZonedTimestamp, ZonedTimestamp<9>])]
fn to_unixtime<T: Moment>(x: T, session: Shared<'_, Session>) -> Result<f64, TimeError> {
    let (seconds, nanos) = x.unix_time(session.zone)?;
    Ok(seconds as f64 + f64::from(nanos) / 1e9)
}
