//! Run-time choice of the instruction set, so that users need no compiler flags.

#![allow(unsafe_code)]

use std::sync::OnceLock;

/// An instruction set that loops are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Baseline,
    Avx2,
    Avx512,
}

/// An instruction set that this machine is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CpuTier(Level);

impl CpuTier {
    /// What every machine of the target has: SSE2 on x86-64, NEON on AArch64.
    pub const BASELINE: Self = Self(Level::Baseline);

    /// The widest tier, or the one that the environment variable `VELOX_CPU` names if that is lower.
    #[inline]
    pub fn best() -> Self {
        static BEST: OnceLock<CpuTier> = OnceLock::new();
        *BEST.get_or_init(|| {
            let wanted = std::env::var("VELOX_CPU").unwrap_or_default();
            let named = Self::available().find(|tier| tier.name().eq_ignore_ascii_case(&wanted));
            named.unwrap_or(Self(detect()))
        })
    }

    /// Every tier that this machine has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let widest = detect();
        [Level::Baseline, Level::Avx2, Level::Avx512].into_iter().filter(move |level| *level <= widest).map(Self)
    }

    /// `baseline`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline => "baseline",
            Level::Avx2 => "avx2",
            Level::Avx512 => "avx512",
        }
    }

    /// The same tier, for code that is written with `fearless_simd`.
    #[inline]
    pub fn simd(self) -> fearless_simd::Level {
        let widest = fearless_simd::Level::new();
        match self.0 {
            Level::Avx512 => widest,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => widest.as_avx2().map_or(widest, fearless_simd::Level::Avx2),
            _ => fearless_simd::Level::baseline(),
        }
    }

    /// Runs `work`, compiled for this tier. Mark the closure `#[inline(always)]`.
    ///
    /// The output is a parameter so that the compiler knows that nothing else points into it.
    #[inline(always)]
    pub fn run<T: ?Sized, R>(self, out: &mut T, work: impl FnOnce(&mut T) -> R) -> R {
        self.run_on_two(
            out,
            &mut (),
            #[inline(always)]
            |out, ()| work(out),
        )
    }

    /// As [`Self::run`], with two outputs.
    #[inline(always)]
    pub fn run_on_two<T: ?Sized, U: ?Sized, R>(
        self,
        out: &mut T,
        other: &mut U,
        work: impl FnOnce(&mut T, &mut U) -> R,
    ) -> R {
        match self.0 {
            // SAFETY: a tier is only ever made from what `detect` found.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(out, other, work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(out, other, work) },
            _ => with_baseline(out, other, work),
        }
    }
}

#[inline(never)]
fn with_baseline<T: ?Sized, U: ?Sized, R>(out: &mut T, other: &mut U, work: impl FnOnce(&mut T, &mut U) -> R) -> R {
    work(out, other)
}

#[cfg(target_arch = "x86_64")]
#[multiversion::target("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt")]
unsafe fn with_avx2<T: ?Sized, U: ?Sized, R>(out: &mut T, other: &mut U, work: impl FnOnce(&mut T, &mut U) -> R) -> R {
    work(out, other)
}

#[cfg(target_arch = "x86_64")]
#[multiversion::target("x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+avx2+fma+bmi1+bmi2+lzcnt+popcnt")]
unsafe fn with_avx512<T: ?Sized, U: ?Sized, R>(
    out: &mut T,
    other: &mut U,
    work: impl FnOnce(&mut T, &mut U) -> R,
) -> R {
    work(out, other)
}

/// How many bytes ahead a loop that streams through a buffer asks for them.
pub(crate) const READ_AHEAD: usize = 4096;

/// Asks for the memory at an address, which need not be valid, to be brought into cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

fn detect() -> Level {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! has {
            ($($feature:tt)+) => { $(std::arch::is_x86_feature_detected!($feature))&&+ };
        }
        if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
            let wide = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
            return if wide { Level::Avx512 } else { Level::Avx2 };
        }
    }
    Level::Baseline
}
