//! Matches old declarations with new ones, so that a rename is reported as one change.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

/// The most old-and-new pairs that `join_renamed` scores for one key. A larger group is skipped,
/// because it would take too long.
const MAX_CANDIDATES: usize = 250_000;

/// The lowest [`similarity`] at which two names alone suggest a rename.
pub const SIMILAR_NAMES: f64 = 0.7;

pub type Named<'a, T> = (&'a str, T);

/// The declarations that are matched, and those that have no counterpart yet.
pub struct Pairing<'a, T> {
    pub pairs: Vec<(Named<'a, T>, Named<'a, T>)>,
    pub removed: BTreeMap<&'a str, T>,
    pub added: BTreeMap<&'a str, T>,
}

impl<'a, T: Copy> Pairing<'a, T> {
    /// Pairs the declarations that share a name and satisfy `accepts`.
    pub fn by_name(
        old: impl IntoIterator<Item = Named<'a, T>>,
        new: impl IntoIterator<Item = Named<'a, T>>,
        accepts: impl Fn(T, T) -> bool,
    ) -> Self {
        let (removed, added) = (old.into_iter().collect(), new.into_iter().collect());
        let mut pairing = Self { pairs: Vec::new(), removed, added };
        pairing.join_same_names(accepts);
        pairing
    }

    pub fn join_same_names(&mut self, accepts: impl Fn(T, T) -> bool) {
        self.removed.retain(|&name, &mut old| {
            let new = self.added.get(name).copied().filter(|&new| accepts(old, new));
            if let Some(new) = new {
                self.added.remove(name);
                self.pairs.push(((name, old), (name, new)));
            }
            new.is_none()
        });
    }

    /// Pairs the remaining declarations that have equal keys, best score first.
    ///
    /// If `score` is symmetric, swapping the sides gives the same pairs.
    pub fn join_renamed<K: Hash + Eq>(
        &mut self,
        key: impl Fn(T) -> K,
        score: impl Fn(Named<'a, T>, Named<'a, T>) -> Option<f64>,
    ) {
        let mut groups: HashMap<K, [Vec<Named<T>>; 2]> = HashMap::new();
        for (side, unpaired) in [&self.removed, &self.added].into_iter().enumerate() {
            for (&name, &value) in unpaired {
                groups.entry(key(value)).or_default()[side].push((name, value));
            }
        }
        let mut candidates = Vec::new();
        for [old, new] in groups.values().filter(|[a, b]| a.len() * b.len() <= MAX_CANDIDATES) {
            let all = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new)));
            candidates.extend(all.filter_map(|(old, new)| Some((score(old, new)?, old, new))));
        }
        let names = |a: &'a str, b: &'a str| (a.min(b), a.max(b));
        candidates.sort_by(|(x, a, b), (y, c, d)| {
            y.total_cmp(x).then_with(|| names(a.0, b.0).cmp(&names(c.0, d.0)))
        });
        for (_, old, new) in candidates {
            self.join(old.0, new.0);
        }
    }

    /// Pairs `old` with `new`, if both are still unpaired.
    pub fn join(&mut self, old: &'a str, new: &'a str) {
        if let (Some(&before), Some(&after)) = (self.removed.get(old), self.added.get(new)) {
            self.removed.remove(old);
            self.added.remove(new);
            self.pairs.push(((old, before), (new, after)));
        }
    }

    pub fn renames(&self) -> HashSet<(&'a str, &'a str)> {
        self.pairs.iter().map(|(old, new)| (old.0, new.0)).filter(|(old, new)| old != new).collect()
    }
}

/// Ranges from 0 for names with nothing in common to 1 for equal names.
pub fn similarity(a: &str, b: &str) -> f64 {
    strsim::sorensen_dice(&a.to_lowercase(), &b.to_lowercase())
}
