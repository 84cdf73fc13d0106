//! Run-time choice of instruction set. Kernels are plain Rust, compiled once for each back end.
#![allow(unsafe_code)]

/// An instruction set that this processor is known to run. Every back end gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backend {
    avx2: bool,
}

impl Backend {
    /// What the compiler may assume of every processor of the target. On 64-bit ARM that includes NEON.
    pub const PORTABLE: Self = Self { avx2: false };

    /// The fastest back end that this processor runs.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            return Self { avx2: true };
        }
        Self::PORTABLE
    }

    /// Every back end that this processor runs, the portable one first. Tests run each kernel on all of them.
    pub fn available() -> Vec<Self> {
        let mut backends = vec![Self::PORTABLE, Self::best()];
        backends.dedup();
        backends
    }

    /// A name to show to operators.
    pub fn name(self) -> &'static str {
        match self.avx2 {
            true => "avx2",
            false if cfg!(target_arch = "aarch64") => "neon",
            false => "portable",
        }
    }

    /// Runs `kernel`, which gets this back end's instructions only as far as it is `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            // SAFETY: only `best` sets the private `avx2`, after detecting every feature enabled above.
            return unsafe { with_avx2(kernel) };
        }
        kernel()
    }
}

/// Hints that `address`, which need not be valid, will soon be read.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address. The `cfg` ensures x86-64, which always has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
