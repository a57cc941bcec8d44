//! The rows by which a function refuses a library, takes another of its symbols, or translates ids.
//!
//! Few functions have any. Apart from those for ids, they are read only until a call succeeds.

use std::fmt;

use super::{Library, Numbering, Probe};

/// What holds for the libraries from one place up to another.
pub(crate) struct Rule {
    pub(super) effect: Effect,
    from: Place,
    before: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Resized,
    Changed,
    /// The symbol to take, and whether those libraries lack the function that tells a release.
    Instead(&'static str, bool),
    /// Its places are the versions that the first function tells. The second serves there.
    ResizedBuild(&'static str, &'static str),
    Renumbered(&'static Numbering),
}

/// Four numbers in one: a major release of CUDA, and then its minor release or, for a library that
/// cannot tell that, its own version.
type Place = u64;

/// The numbers that are left out are zero.
pub(super) const fn place(numbers: &[u16]) -> Place {
    let (mut place, mut index) = (0, 0);
    while index < numbers.len() {
        place |= (numbers[index] as Place) << (48 - 16 * index);
        index += 1;
    }
    place
}

/// Where a loaded library stands, as far as it tells.
#[derive(Clone, Copy)]
pub(super) enum Standing {
    At(Place),
    /// It should tell its release, and does not.
    Untold,
    /// It has no version to tell, or keeps it to itself.
    Anywhere,
}

impl Rule {
    /// No numbers are no limit.
    const fn new(effect: Effect, from: &[u16], before: &[u16]) -> Self {
        let before = if before.is_empty() { Place::MAX } else { place(before) };
        Self { effect, from: place(from), before }
    }

    /// Refuses libraries that expect a struct of another size.
    pub(crate) const fn resized(from: &[u16], before: &[u16]) -> Self {
        Self::new(Effect::Resized, from, before)
    }

    /// Refuses libraries in which the symbol is something else.
    pub(crate) const fn changed(from: &[u16], before: &[u16]) -> Self {
        Self::new(Effect::Changed, from, before)
    }

    /// Takes `symbol` where the function's own is absent or refused.
    pub(crate) const fn instead(from: &[u16], before: &[u16], symbol: &'static str) -> Self {
        Self::new(Effect::Instead(symbol, false), from, before)
    }

    /// Like `instead`, for releases that cannot tell which they are.
    pub(crate) const fn instead_untold(from: &[u16], before: &[u16], symbol: &'static str) -> Self {
        Self::new(Effect::Instead(symbol, true), from, before)
    }

    /// Takes `symbol` in the builds whose version `told_by` writes, and refuses those that lack it.
    pub(crate) const fn resized_build(
        from: &[u16],
        before: &[u16],
        told_by: &'static str,
        symbol: &'static str,
    ) -> Self {
        Self::new(Effect::ResizedBuild(told_by, symbol), from, before)
    }

    /// Gives those libraries their own numbers for some constants.
    pub(crate) const fn renumbered(from: &[u16], before: &[u16], ids: &'static Numbering) -> Self {
        Self::new(Effect::Renumbered(ids), from, before)
    }

    pub(super) fn covers(&self, place: Place) -> bool {
        self.from <= place && place < self.before
    }

    /// Whether it holds for the loaded file. That is asked for its release only if need be.
    pub(super) fn holds_for(&self, library: &'static Library) -> bool {
        if let Some(major) = library.spec_in_use().major
            && (self.before <= place(&[major]) || self.from >> 48 > major as Place)
        {
            return false;
        }
        match (standing(library), self.effect) {
            (Standing::At(place), _) => self.covers(place),
            (Standing::Untold, Effect::Instead(_, is_untold)) => is_untold,
            // It could be on either side of the change.
            (Standing::Untold, _) => true,
            (Standing::Anywhere, _) => false,
        }
    }

    /// Says why the loaded file is refused.
    pub(super) fn explain(
        &self,
        library: &'static Library,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let by_version = matches!(library.spec.probe, Probe::None);
        match (library.release(), library.version()) {
            (Some((major, minor)), _) => write!(f, "{library} is of CUDA {major}.{minor}")?,
            (None, Some(version)) if by_version => write!(f, "{library} is version {version}")?,
            (None, _) => write!(f, "{library} does not tell its release")?,
        }
        f.write_str(match self.effect {
            Effect::Resized => ", and this function's structs have other sizes in",
            _ => ", and this function has another signature, layout or numbering in",
        })?;
        match (by_version, library.spec_in_use().major) {
            (true, Some(major)) => write!(f, " its CUDA {major} versions")?,
            (true, None) => f.write_str(" versions")?,
            (false, _) => f.write_str(" releases")?,
        }
        for (word, it) in [("from", self.from), ("before", self.before)] {
            let (major, a, b, c) = (it >> 48, (it >> 32) as u16, (it >> 16) as u16, it as u16);
            match (it, by_version) {
                (0 | Place::MAX, _) => {}
                (_, false) => write!(f, " {word} {major}.{a}")?,
                _ if (a, b, c) == (0, 0, 0) => {}
                _ => write!(f, " {word} {a}.{b}.{c}")?,
            }
        }
        Ok(())
    }
}

pub(super) fn standing(library: &'static Library) -> Standing {
    if !matches!(library.spec.probe, Probe::None) {
        let Some((major, minor)) = library.release() else { return Standing::Untold };
        return Standing::At(place(&[major, minor]));
    }
    let Some(it) = library.version() else { return Standing::Anywhere };
    Standing::At(place(&[library.spec_in_use().major.unwrap_or(0), it.major, it.minor, it.patch]))
}
