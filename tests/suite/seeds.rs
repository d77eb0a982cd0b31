//! The seeds of the property tests.

use std::time::Instant;

/// `VELOX_SEED` or 0, and then those after it for as long as `VELOX_TEST_SECONDS` says.
pub fn seeds() -> impl Iterator<Item = u64> {
    let setting = |name| std::env::var(name).map_or(0, |text| text.parse().expect("a number"));
    let (first, seconds, start): (u64, u64, _) = (setting("VELOX_SEED"), setting("VELOX_TEST_SECONDS"), Instant::now());
    (first..).take_while(move |seed| *seed == first || start.elapsed().as_secs() < seconds)
}
