//! A custom type over each kind, and opaque types with and without a codec.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use velox_core::prelude::*;
use velox_core::types::Type;

macro_rules! wrappers {
    ($($Name:ident($Backing:ty)),* $(,)?) => {
        $(#[derive(CustomType)] struct $Name($Backing);)*

        pub fn wrappers() -> Vec<Type> {
            vec![$(<$Name as velox_core::function::mapping::TypeAnalysis>::pattern().to_type().unwrap()),*]
        }
    };
}

wrappers! {
    OverBoolean(bool),
    OverTiny(i8),
    OverSmall(i16),
    OverInteger(i32),
    OverBig(i64),
    OverReal(f32),
    OverDouble(f64),
    OverShort(Decimal<12, 2>),
    OverLong(Decimal<38, 9>),
    OverText(String),
    OverBytes(Vec<u8>),
    OverJson(Json<String>),
    OverUuid(Uuid),
    OverDate(Date),
    OverTime(Time),
    OverTimestamp(Timestamp<9>),
    OverZoned(ZonedTimestamp),
    OverDays(IntervalDayTime),
    OverMonths(IntervalYearMonth),
    OverArray(Vec<Option<String>>),
    OverMap(BTreeMap<String, Option<f64>>),
    OverRow((Option<i32>, Option<Uuid>)),
    OverCustom(OverText),
}

/// Compared without regard to letter case.
#[derive(CustomType)]
#[custom(key = Handle::folded)]
struct Handle(String);

impl Handle {
    fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

/// Stored as an integer, and ordered the other way round.
#[derive(CustomType)]
#[custom(parse, print, key = Placing::merit)]
struct Placing(i32);

impl Placing {
    fn merit(&self) -> i64 {
        -i64::from(self.0).abs()
    }
}

impl FromStr for Placing {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix('#').and_then(|digits| digits.parse().ok()).map(Self).ok_or("expected # and a number")
    }
}

impl Display for Placing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

#[path = "../../../hosts/plugin/fixture/src/parcel.rs"]
mod parcel;
use parcel::Parcel;

#[udf]
fn packed(text: &str) -> Opaque<Parcel> {
    Opaque::new(Parcel(text.into()))
}

#[udf]
fn unpacked(parcel: Opaque<Parcel>) -> String {
    parcel.0.0.clone()
}

#[derive(CustomType)]
struct Sealed(Opaque<Parcel>);

#[udf]
fn sealed(parcel: Opaque<Parcel>) -> Sealed {
    Sealed(parcel)
}

#[udf]
fn unsealed(sealed: Sealed) -> Opaque<Parcel> {
    sealed.0
}

#[udf]
fn without_codec(x: i32) -> Opaque<i32> {
    Opaque::new(x)
}
