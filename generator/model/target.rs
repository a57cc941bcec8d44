//! The platforms that CUDA ships for, and values that differ between them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    LinuxX64,
    LinuxArm64,
    WindowsX64,
    WindowsArm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Os {
    Linux,
    Windows,
}

impl Target {
    pub const ALL: [Self; 4] =
        [Self::LinuxX64, Self::LinuxArm64, Self::WindowsX64, Self::WindowsArm64];

    /// The triple, which clang and rustc spell alike.
    pub fn triple(self) -> &'static str {
        match self {
            Self::LinuxX64 => "x86_64-unknown-linux-gnu",
            Self::LinuxArm64 => "aarch64-unknown-linux-gnu",
            Self::WindowsX64 => "x86_64-pc-windows-msvc",
            Self::WindowsArm64 => "aarch64-pc-windows-msvc",
        }
    }

    /// The name used in snapshots and reports.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::LinuxX64 => "linux-x86_64",
            Self::LinuxArm64 => "linux-aarch64",
            Self::WindowsX64 => "windows-x86_64",
            Self::WindowsArm64 => "windows-aarch64",
        }
    }

    pub fn os(self) -> Os {
        match self {
            Self::LinuxX64 | Self::LinuxArm64 => Os::Linux,
            Self::WindowsX64 | Self::WindowsArm64 => Os::Windows,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim();
        let named = |target: &Self| name == target.short_name() || name == target.triple();
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let valid = Self::ALL.map(Self::triple).join(", ");
            anyhow!("unknown target `{text}`; the targets are {valid}")
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.triple())
    }
}

impl serde::Serialize for Target {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.triple())
    }
}

impl<'de> serde::Deserialize<'de> for Target {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetSet(u8);

impl TargetSet {
    pub const NONE: Self = Self(0);
    pub const LINUX: Self = Self(0b0011);
    pub const WINDOWS: Self = Self(0b1100);
    pub const ALL: Self = Self(0b1111);

    pub fn contains(self, target: Target) -> bool {
        self.0 & (1 << target as u8) != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn first(self) -> Option<Target> {
        self.into_iter().next()
    }
}

impl From<Target> for TargetSet {
    fn from(target: Target) -> Self {
        Self(1 << target as u8)
    }
}

impl From<Os> for TargetSet {
    fn from(os: Os) -> Self {
        match os {
            Os::Linux => Self::LINUX,
            Os::Windows => Self::WINDOWS,
        }
    }
}

impl std::ops::BitOr for TargetSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for TargetSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::Sub for TargetSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Target> for TargetSet {
    fn from_iter<I: IntoIterator<Item = Target>>(targets: I) -> Self {
        targets.into_iter().fold(Self::NONE, |set, target| set | target.into())
    }
}

impl IntoIterator for TargetSet {
    type Item = Target;
    type IntoIter = std::iter::Flatten<std::array::IntoIter<Option<Target>, 4>>;

    fn into_iter(self) -> Self::IntoIter {
        Target::ALL.map(|target| self.contains(target).then_some(target)).into_iter().flatten()
    }
}

/// A value that may differ between targets, or be absent on some.
///
/// The stored values are distinct, have disjoint target sets, and are ordered by first target, so
/// equal contents compare equal however they were built.
#[derive(Clone, Debug, PartialEq)]
pub struct PerTarget<T>(Vec<(TargetSet, T)>);

impl<T> Default for PerTarget<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerTarget<T> {
    pub fn get(&self, target: Target) -> Option<&T> {
        match self.0.as_slice() {
            [(targets, only)] => targets.contains(target).then_some(only),
            all => all.iter().find(|(targets, _)| targets.contains(target)).map(|(_, value)| value),
        }
    }

    pub fn variants(&self) -> impl Iterator<Item = (TargetSet, &T)> {
        self.0.iter().map(|(targets, value)| (*targets, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// The value on the first target that has one.
    pub fn first(&self) -> Option<&T> {
        self.values().next()
    }

    pub fn targets(&self) -> TargetSet {
        self.0.iter().fold(TargetSet::NONE, |all, (targets, _)| all | *targets)
    }
}

impl<T: PartialEq> PerTarget<T> {
    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|(targets, value)| self.insert(targets, value));
    }

    /// Sets the value for `targets`, replacing any value that they had.
    pub fn insert(&mut self, targets: TargetSet, value: T) {
        for (held, _) in &mut self.0 {
            *held = *held - targets;
        }
        match self.0.iter_mut().find(|(_, held)| *held == value) {
            Some((held, _)) => *held = *held | targets,
            None => {
                // Nearly every item is the same on all targets, and `push` would allocate room for
                // four.
                self.0.reserve_exact(1);
                self.0.push((targets, value));
            }
        }
        if self.0.len() > 1 || targets.is_empty() {
            self.0.retain(|(held, _)| !held.is_empty());
            self.0.sort_by_key(|(held, _)| held.first());
        }
    }
}

impl<T: PartialEq> FromIterator<(TargetSet, T)> for PerTarget<T> {
    fn from_iter<I: IntoIterator<Item = (TargetSet, T)>>(variants: I) -> Self {
        let mut all = Self::default();
        for (targets, value) in variants {
            all.insert(targets, value);
        }
        all
    }
}
