//! Each target's declarations in, one model for each release out.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use rayon::prelude::*;

use crate::model::{Api, Item, Layout, Release, Target, TargetSet, Toolkit};
use crate::parse::{self, Job, Parsed};

/// Parses the jobs in parallel. Toolkits come oldest first, and libraries in the jobs' order.
pub fn toolkits(jobs: &[Job]) -> Result<Vec<Toolkit>> {
    if !jobs.is_empty() {
        parse::load_libclang()?;
    }
    let releases: BTreeSet<Release> = jobs.iter().map(|job| job.release).collect();
    releases
        .into_iter()
        .map(|release| {
            toolkit(release, &jobs.iter().filter(|job| job.release == release).collect::<Vec<_>>())
        })
        .collect()
}

fn toolkit(release: Release, jobs: &[&Job]) -> Result<Toolkit> {
    let results: Vec<Result<Parsed>> = jobs
        .par_iter()
        .with_max_len(1)
        .map(|job| parse::parse(job).map(|parsed| skip_unbindable(job, parsed)))
        .collect();
    let parsed = results.into_iter().collect::<Result<Vec<Parsed>>>()?;

    let needed =
        |name: &str| jobs.iter().any(|job| job.library.needs.iter().any(|needed| needed == name));
    let own_types: HashMap<(&str, Target), BTreeSet<String>> = jobs
        .iter()
        .zip(&parsed)
        .filter(|(job, _)| needed(job.name))
        .map(|(job, parsed)| {
            let types = parsed.items.iter().filter(|(_, item)| item.is_type());
            ((job.name, job.target), types.map(|(name, _)| name.clone()).collect())
        })
        .collect();

    let mut toolkit = Toolkit { release, apis: Vec::new(), comments: BTreeMap::new() };
    for job in jobs {
        if toolkit.api(job.name).is_none() {
            let library = job.name.to_owned();
            toolkit.apis.push(Api {
                library,
                release,
                targets: TargetSet::NONE,
                items: BTreeMap::new(),
            });
        }
    }
    // Where targets word a comment differently, the first has its way, whatever the jobs' order.
    let mut by_target: Vec<(&&Job, Parsed)> = jobs.iter().zip(parsed).collect();
    by_target.sort_by_key(|(job, _)| std::cmp::Reverse(job.target));
    for (job, mut parsed) in by_target {
        import(&mut parsed, |name| {
            let declares = |library: &&String| {
                own_types
                    .get(&(library.as_str(), job.target))
                    .is_some_and(|types| types.contains(name))
            };
            job.library.needs.iter().find(declares).cloned()
        });
        toolkit.comments.entry(job.name.to_owned()).or_default().extend(parsed.comments);
        if let Some(api) = toolkit.apis.iter_mut().find(|api| api.library == job.name) {
            api.targets = api.targets | job.target.into();
            for (name, item) in parsed.items {
                api.items.entry(name).or_default().insert(job.target.into(), item);
            }
        }
    }
    Ok(toolkit)
}

/// Skips the structs that Rust cannot lay out, and whatever depends on something skipped.
fn skip_unbindable(job: &Job, mut parsed: Parsed) -> Parsed {
    let items = &parsed.items;
    let mut reasons: BTreeMap<&str, String> = BTreeMap::new();
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut queue: Vec<&str> = Vec::new();
    for (name, item) in items {
        for used in item.references() {
            users.entry(used).or_default().push(name);
        }
        match item {
            Item::Skipped { .. } => queue.push(name),
            Item::Record(record)
                if Layout::of(record, job.target.os(), &|name| items.get(name)).is_none() =>
            {
                reasons.insert(name, "Rust cannot express its layout".to_owned());
                queue.push(name);
            }
            _ => {}
        }
    }
    let mut next = 0;
    while let Some(&skipped) = queue.get(next) {
        for &user in users.get(skipped).into_iter().flatten() {
            if !reasons.contains_key(user) {
                reasons.insert(user, format!("needs `{skipped}`, which is skipped"));
                queue.push(user);
            }
        }
        next += 1;
    }
    let skipped: Vec<(String, Item)> = reasons
        .into_iter()
        .map(|(name, reason)| (name.to_owned(), Item::Skipped { reason }))
        .collect();
    parsed.items.extend(skipped);
    parsed
}

/// Replaces each borrowed type that `provider` knows with an import, and drops the borrowed items
/// that nothing refers to any more.
fn import(parsed: &mut Parsed, provider: impl Fn(&str) -> Option<String>) {
    for name in &parsed.borrowed {
        if let Some(library) = provider(name) {
            parsed.items.insert(name.clone(), Item::Import { library });
        }
    }
    let mut unused: BTreeSet<&str> = parsed.borrowed.iter().map(String::as_str).collect();
    let mut queue: Vec<&Item> = parsed
        .items
        .iter()
        .filter(|(name, _)| !unused.contains(name.as_str()))
        .map(|(_, item)| item)
        .collect();
    while let Some(item) = queue.pop() {
        queue.extend(
            item.references()
                .into_iter()
                .filter(|name| unused.remove(name))
                .filter_map(|name| parsed.items.get(name)),
        );
    }
    // A skipped one stays, as the reason for what was skipped with it.
    unused.retain(|name| !matches!(parsed.items.get(*name), Some(Item::Skipped { .. })));
    let unused: Vec<String> = unused.into_iter().map(str::to_owned).collect();
    for name in unused {
        parsed.items.remove(&name);
    }
}
