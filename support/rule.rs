//! The rules for calling a function in particular versions of its library: refuse the call, call
//! another symbol, or translate the ids in its arguments.
//!
//! Few functions have rules. Except for those about ids, they are read only until a call succeeds.

use std::fmt;

use super::library::Library;

/// An effect that applies to a range of library versions.
pub(crate) struct Rule {
    pub(super) effect: Effect,
    from: Bound,
    before: Bound,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// Refuses the call, because the library expects a struct of another size.
    Resized,
    /// Refuses the call, because the symbol has another signature, layout or numbering.
    Changed,
    /// Calls `symbol` if the function's own symbol is missing or refused. `if_unreported` is set if
    /// the releases in the rule's range are too old to have a function that reports their release.
    Instead { symbol: &'static str, if_unreported: bool },
    /// Calls `replacement` in a library build with an unusual struct size (see `builds.rs`), or
    /// refuses the call if that symbol is missing. The rule's bounds are build numbers, which
    /// `build_function` reports.
    ResizedBuild { build_function: &'static str, replacement: &'static str },
    /// Translates ids into the library's own numbers.
    Renumbered(&'static Numbering),
}

/// How some versions of a library number one set of constants differently from the release module
/// that makes the call.
pub(crate) struct Numbering {
    /// The pattern that the constants' names match.
    pub set: &'static str,
    /// The name of the C function that reports the library's build number, such as 580.82, if the
    /// rule's bounds are build numbers. Otherwise empty.
    pub build_function: &'static str,
    pub ids: &'static [Id],
}

pub(crate) struct Id {
    pub in_module: i64,
    /// The constant's number in the library, or an error message if the library lacks the constant.
    pub in_library: Result<i64, &'static str>,
}

/// A CUDA release as `[major, minor, 0, 0]`. For a library that reports no release, it is the CUDA
/// major release followed by the library's own version.
pub(super) type VersionKey = [u16; 4];

/// The first numbers of a [`VersionKey`]. An empty bound means that there is no limit.
type Bound = &'static [u16];

/// What a loaded library reports about its version.
#[derive(Clone, Copy)]
pub(super) enum Reported {
    Version(VersionKey),
    /// The library should report its release but does not, so any rule may apply.
    ReleaseMissing,
    /// The library has neither a release nor a version to report, so only the rules for another
    /// major release apply.
    Unversioned,
}

impl Reported {
    pub(super) fn by(library: &'static Library) -> Self {
        if library.spec.release_probe.is_some() {
            let Some((major, minor)) = library.release() else { return Self::ReleaseMissing };
            return Self::Version([major, minor, 0, 0]);
        }
        let Some(own) = library.version() else { return Self::Unversioned };
        Self::Version([library.api_major().unwrap_or(0), own.major, own.minor, own.patch])
    }
}

impl Rule {
    pub(crate) const fn resized(from: Bound, before: Bound) -> Self {
        Self { effect: Effect::Resized, from, before }
    }

    pub(crate) const fn changed(from: Bound, before: Bound) -> Self {
        Self { effect: Effect::Changed, from, before }
    }

    pub(crate) const fn instead(from: Bound, before: Bound, symbol: &'static str) -> Self {
        Self { effect: Effect::Instead { symbol, if_unreported: false }, from, before }
    }

    pub(crate) const fn instead_if_unreported(
        from: Bound,
        before: Bound,
        symbol: &'static str,
    ) -> Self {
        Self { effect: Effect::Instead { symbol, if_unreported: true }, from, before }
    }

    pub(crate) const fn resized_build(
        from: Bound,
        before: Bound,
        build_function: &'static str,
        replacement: &'static str,
    ) -> Self {
        Self { effect: Effect::ResizedBuild { build_function, replacement }, from, before }
    }

    pub(crate) const fn renumbered(from: Bound, before: Bound, ids: &'static Numbering) -> Self {
        Self { effect: Effect::Renumbered(ids), from, before }
    }

    pub(super) fn covers(&self, version: VersionKey) -> bool {
        self.starts_by(version) && self.ends_after(version)
    }

    fn starts_by(&self, version: VersionKey) -> bool {
        self.from.cmp(&version).is_le()
    }

    fn ends_after(&self, version: VersionKey) -> bool {
        self.before.is_empty() || self.before.cmp(&version).is_gt()
    }

    /// Whether the rule covers the loaded library. A library whose major release is outside the
    /// rule's range is not asked for its version.
    pub(super) fn applies_to(&self, library: &'static Library) -> bool {
        if let Some(major) = library.api_major()
            && !(self.starts_by([major, u16::MAX, u16::MAX, u16::MAX])
                && self.ends_after([major, 0, 0, 0]))
        {
            return false;
        }
        match (Reported::by(library), self.effect) {
            (Reported::Version(version), _) => self.covers(version),
            (Reported::ReleaseMissing, Effect::Instead { if_unreported, .. }) => if_unreported,
            (Reported::ReleaseMissing, _) => true,
            (Reported::Unversioned, _) => library.api_major() != library.spec.major,
        }
    }

    /// Writes why this rule refuses the loaded library.
    pub(super) fn explain(
        &self,
        library: &'static Library,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let by_version = library.spec.release_probe.is_none();
        match (library.release(), library.version()) {
            (Some((major, minor)), _) => write!(f, "{library} belongs to CUDA {major}.{minor}")?,
            (None, Some(version)) if by_version => write!(f, "{library} is version {version}")?,
            (None, _) => write!(f, "{library} does not report its release")?,
        }
        f.write_str(match self.effect {
            Effect::Resized => ", and this function's structs have other sizes in",
            _ => ", and this function has another signature, layout or numbering in",
        })?;
        match (by_version, library.api_major()) {
            (true, Some(major)) => write!(f, " its CUDA {major} versions")?,
            (true, None) => f.write_str(" versions")?,
            (false, _) => f.write_str(" releases")?,
        }
        for &(word, bound) in &[("from", self.from), ("before", self.before)] {
            let part = |index: usize| bound.get(index).copied().unwrap_or(0);
            match (by_version, [part(0), part(1), part(2), part(3)]) {
                (_, [0, 0, 0, 0]) | (true, [_, 0, 0, 0]) => {}
                (true, [_, major, minor, patch]) => write!(f, " {word} {major}.{minor}.{patch}")?,
                (false, [major, minor, ..]) => write!(f, " {word} {major}.{minor}")?,
            }
        }
        Ok(())
    }
}
