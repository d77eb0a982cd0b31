//! What the property tests share.

use proptest::test_runner::{Config, RngSeed};

/// Seeded by `VELOX_SEED`. `PROPTEST_CASES` makes the tests run long.
pub fn config() -> Config {
    let seed = std::env::var("VELOX_SEED").map_or(1, |seed| seed.parse().unwrap());
    Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}
