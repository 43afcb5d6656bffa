//! The choice of instruction set, made at run time.

use pulp::Arch;

/// An instruction set that this machine has.
#[derive(Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub target: SimdTarget,
}

#[derive(Clone, Copy)]
pub enum SimdTarget {
    Native(Arch),
    /// Sixteen lanes in scalar code, to test AVX-512's tile shapes on machines without it.
    #[cfg(test)]
    Wide,
}

impl SimdLevel {
    /// The level called `wanted` if the machine has it, and otherwise the best.
    pub fn choose(wanted: &str) -> Self {
        let named = Self::available().find(|level| level.name.eq_ignore_ascii_case(wanted));
        named
            .or_else(|| Self::available().next())
            .unwrap_or(Self { name: "plain", target: SimdTarget::Native(Arch::Scalar) })
    }

    /// Best first.
    fn available() -> impl Iterator<Item = Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "aarch64")]
            ("neon", pulp::aarch64::Neon::try_new().map(Arch::Neon)),
            ("plain", Some(Arch::Scalar)),
        ];
        found.into_iter().filter_map(|(name, arch)| Some(Self { name, target: SimdTarget::Native(arch?) }))
    }

    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        Self::available().chain([Self { name: "wide", target: SimdTarget::Wide }]).collect()
    }

    pub fn name(self) -> &'static str {
        self.name
    }
}
