//! Makes the table by which the loader refuses a symbol, or takes another in its place.
//!
//! Each known release is judged by itself, and speaks for the unknown ones up to the next. Before
//! the oldest of a major release its refusals still hold, and its fallbacks do not.

use std::collections::HashMap;

use rayon::prelude::*;

use super::guards::{self, Guard, Peer};
use super::{Input, Mark, builds, crossing, platform};
use crate::compat::{Excuses, Fit, Names, Promise, Reach};
use crate::model::{Api, Release, Target};
use crate::project::manifest::ReleaseProbe;

/// What holds for the libraries from one place up to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub effect: Effect,
    pub from: Place,
    pub before: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Refused, for the size of a struct.
    Resized,
    /// Refused, since the symbol is something else there.
    Changed,
    /// Where the symbol is absent or refused, this one serves.
    Instead(String),
    /// The same, for a release that has no function to tell which it is.
    InsteadUntold(String),
    /// Refused in the builds whose version that function tells, unless another symbol serves.
    ResizedBuild { told_by: String, instead: Option<String> },
}

/// A point in a library's history: a major release of CUDA, and within it a minor release or one of
/// the library's own versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Oldest,
    /// Without a mark, the start of that major release.
    At(u16, Option<Mark>),
    Newest,
    /// A build's own version, which is on another scale than the rest.
    Build(Release),
}

/// By target, function and symbol.
pub type Rules<'a> = HashMap<(Target, &'a str, &'a str), Vec<Rule>>;

/// One library of a module.
struct Subject<'a> {
    input: &'a Input<'a>,
    ours: Peer<'a>,
}

pub fn of<'a>(input: &'a Input<'a>, ours: Peer<'a>) -> Rules<'a> {
    let subject = Subject { input, ours };
    let (peers, places) = subject.in_order(peers(input, ours, true));
    let each: Vec<_> = peers.par_iter().map(|&(_, peer)| subject.reaches(peer)).collect();
    let mut all = Rules::new();
    for (&(place, peer), reaches) in peers.iter().zip(each) {
        let [from, next] = subject.span(&places, place);
        for (target, Reach { function, symbol, is_changed, instead }) in reaches {
            let rules = all.entry((target, function, symbol)).or_default();
            if let Some(before) = subject.end_of_refusal(place, next).filter(|_| is_changed) {
                add(rules, Rule { effect: Effect::Changed, from, before });
            }
            let effect = instead.map(str::to_owned).map(match subject.is_untold(peer) {
                true => Effect::InsteadUntold,
                false => Effect::Instead,
            });
            effect
                .into_iter()
                .for_each(|effect| add(rules, Rule { effect, from: place, before: next }));
        }
    }
    builds::add(input, ours, &mut all);
    all
}

/// The releases whose library the module may meet, oldest first.
pub(super) fn peers<'a>(input: &Input<'a>, ours: Peer<'a>, may_cross: bool) -> Vec<Peer<'a>> {
    match may_cross && !crossing::known(input, &ours.1.library).is_empty() {
        true => input.history.of(&ours.1.library).collect(),
        false => guards::peers(input, ours),
    }
}

/// Each other known release, oldest first, with the libraries that it speaks for.
pub fn spans<'a>(input: &'a Input<'a>, ours: Peer<'a>) -> Vec<(&'a Api, [Place; 2])> {
    let subject = Subject { input, ours };
    let (peers, places) = subject.in_order(input.history.of(&ours.1.library));
    let spans = peers.into_iter().filter_map(|(place, (_, api))| {
        let [from, next] = subject.span(&places, place);
        Some((api, [from, subject.end_of_refusal(place, next)?]))
    });
    spans.collect()
}

/// A guard's limits, as refusals of what lies beyond them.
pub fn of_guard<'a>(input: &'a Input<'a>, ours: Peer<'a>, guard: &Guard) -> Vec<Rule> {
    let subject = Subject { input, ours };
    let place = |mark| subject.place(mark, ours);
    let older = guard.from.map(place).map(|it| [subject.bounds(it)[0], it]);
    let newer = guard.before.map(place).map(|it| [it, subject.bounds(it)[1]]);
    let spans = older.into_iter().chain(newer);
    spans.map(|[from, before]| Rule { effect: Effect::Resized, from, before }).collect()
}

/// Where the loader would put `peer`, if that tells what it is.
pub(super) fn place<'a>(input: &'a Input<'a>, ours: Peer<'a>, peer: Peer) -> Option<Place> {
    Some(Subject { input, ours }.place(guards::mark(input, peer)?, peer))
}

fn add(rules: &mut Vec<Rule>, new: Rule) {
    match rules.iter_mut().find(|it| it.effect == new.effect && it.before >= new.from) {
        Some(earlier) => earlier.before = earlier.before.max(new.before),
        None => rules.push(new),
    }
}

impl<'a> Subject<'a> {
    fn is_system(&self) -> bool {
        self.input.manifest.libraries[&self.ours.1.library].load.system
    }

    fn place(&self, mark: Mark, (_, api): Peer) -> Place {
        let major = match mark {
            Mark::Release(release) => release.major,
            Mark::Version(_) if self.is_system() => 0,
            Mark::Version(_) if self.input.is_independent(&api.library) => {
                self.ours.1.release.major
            }
            Mark::Version(_) => api.release.major,
        };
        Place::At(major, Some(mark))
    }

    /// Those of them that the loader can tell, each with its place, and then the places alone.
    fn in_order(
        &self,
        peers: impl IntoIterator<Item = Peer<'a>>,
    ) -> (Vec<(Place, Peer<'a>)>, Vec<Place>) {
        let placed =
            peers.into_iter().filter_map(|it| Some((place(self.input, self.ours, it)?, it)));
        let mut placed = Vec::from_iter(placed);
        placed.sort_by_key(|(place, _)| *place);
        let places = placed.iter().map(|(place, _)| *place).collect();
        (placed, places)
    }

    /// How far a snapshot can speak: one driver serves every major, and other libraries one each.
    fn bounds(&self, place: Place) -> [Place; 2] {
        match place {
            Place::At(major, _) if !self.is_system() => {
                [Place::At(major, None), Place::At(major.saturating_add(1), None)]
            }
            _ => [Place::Oldest, Place::Newest],
        }
    }

    /// Where the refusals of the snapshot at `place` start, and where the next of `places` takes over.
    fn span(&self, places: &[Place], place: Place) -> [Place; 2] {
        let [first, last] = self.bounds(place);
        let next = places.iter().copied().find(|it| *it > place).map_or(last, |it| it.min(last));
        let is_oldest = !places.iter().any(|it| (first..place).contains(it));
        [if is_oldest { first } else { place }, next]
    }

    /// `None` if the loader could not tell that library from the module's own.
    fn end_of_refusal(&self, place: Place, next: Place) -> Option<Place> {
        let own = self.place(guards::mark(self.input, self.ours)?, self.ours);
        match place {
            _ if place == own => None,
            // As with the guards, an unknown version on the way to the module's own is called.
            Place::At(major, Some(Mark::Version(mut it)))
                if next == own && self.bounds(place) == self.bounds(own) =>
            {
                it.patch = it.patch.saturating_add(1);
                Some(Place::At(major, Some(Mark::Version(it))))
            }
            _ => Some(next),
        }
    }

    fn is_untold(&self, (_, api): Peer) -> bool {
        match &self.input.manifest.libraries[&api.library].load.release {
            Some(
                ReleaseProbe::Pair(function)
                | ReleaseProbe::Number(function)
                | ReleaseProbe::OwnNumber { function, .. },
            ) => !api.items.contains_key(function),
            Some(ReleaseProbe::Banner(_)) | None => false,
        }
    }

    fn reaches(&self, (toolkit, api): Peer<'a>) -> Vec<(Target, Reach<'a>)> {
        let (own_toolkit, own) = self.ours;
        let is_one_line = api.release.major == own.release.major
            || self.is_system()
            || self.input.is_independent(&own.library);
        let promise = if is_one_line { Promise::Compatible } else { Promise::None };
        let mut found = Vec::new();
        for target in own.targets {
            // The first wheels of a release are not for every processor that it ran on.
            let theirs = Some(target).filter(|it| api.targets.contains(*it));
            let Some(theirs) = theirs.or_else(|| platform::stand_in(target, api.targets)) else {
                continue;
            };
            let mut fit =
                Fit::new(own_toolkit.scope(own, target), toolkit.scope(api, theirs), self.input);
            found.extend(fit.reaches(promise).into_iter().map(|reach| (target, reach)));
        }
        found
    }
}

impl Excuses for Input<'_> {
    fn is_resizable(&self, user: &str, names: Names) -> bool {
        [user, names.library].iter().any(|library| {
            self.annotations_of(library).why_resizable([names.ours, names.theirs]).is_some()
        })
    }

    fn is_counter(&self, library: &str, name: &str) -> bool {
        self.annotations_of(library).counters.contains_key(name)
    }
}
