//! Run-time choice of instruction set. Kernels are plain Rust, compiled once for each back end.
#![allow(unsafe_code)]

/// An instruction set that this processor is known to run. Every back end gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backend(Level);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
enum Level {
    #[default]
    Portable,
    Avx2,
    Avx512,
}

impl Backend {
    /// The back end that uses only instructions that every processor of the target has. On 64-bit ARM that includes
    /// NEON.
    pub const PORTABLE: Self = Self(Level::Portable);

    /// The AVX2 back end, if this processor runs it.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            return Some(Self(Level::Avx2));
        }
        None
    }

    /// The AVX-512 back end, if this processor runs it. The earliest AVX-512 processors don't qualify, because they
    /// lack the vector population count, which brings most of the gain.
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if Self::avx2().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vpopcntdq")
        {
            return Some(Self(Level::Avx512));
        }
        None
    }

    /// The fastest back end that this processor runs.
    pub fn best() -> Self {
        Self::avx512().or_else(Self::avx2).unwrap_or(Self::PORTABLE)
    }

    /// Every back end that this processor runs, the portable one first. Tests run each kernel on all of them.
    pub fn available() -> Vec<Self> {
        [Some(Self::PORTABLE), Self::avx2(), Self::avx512()].into_iter().flatten().collect()
    }

    /// A name to show to operators.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable if cfg!(target_arch = "aarch64") => "neon",
            Level::Portable => "portable",
            Level::Avx2 => "avx2",
            Level::Avx512 => "avx512",
        }
    }

    /// Runs `kernel` with this back end's instructions, up to AVX2, which suits work that is short or goes word by
    /// word. Only code that is inlined into the kernel gets those instructions, so the closure and what it calls must
    /// be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.0 != Level::Portable {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            // SAFETY: the level is private, and only `avx2` and `avx512` raise it. Both detect every feature above.
            return unsafe { with_avx2(kernel) };
        }
        kernel()
    }

    /// Runs `kernel` like [`Backend::run`], but with AVX-512 too if the back end has it. This suits kernels that work
    /// on whole cache lines.
    #[inline(always)]
    pub(crate) fn run_wide<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Level::Avx512 {
            #[target_feature(
                enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512vl,avx512vpopcntdq"
            )]
            fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            // SAFETY: the level is private, and only `avx512` sets this one, after detecting every feature above.
            return unsafe { with_avx512(kernel) };
        }
        self.run(kernel)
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

/// Emits no instruction, but stops the compiler from vectorizing across the iterations of the enclosing loop. A loop
/// over cache lines should use one vector for each line. Without this, AVX-512 code would gather one word from each of
/// eight lines, at half the speed.
#[inline(always)]
pub(crate) fn prevent_loop_vectorization() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: there is no instruction, so nothing is read or written.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
