//! Makes the rules for the builds that `[resized_builds]` lists, of which there is no snapshot.

use super::Input;
use super::guards::Peer;
use super::rules::{Effect, Place, Rule, Rules};
use crate::model::{Item, Type};

pub fn add<'a>(input: &Input<'a>, (toolkit, api): Peer<'a>, all: &mut Rules<'a>) {
    for (record, builds) in &input.annotations_of(&api.library).resized_builds {
        for target in api.targets {
            // A module may be made from the very headers of such a build.
            let extent = toolkit.scope(api, target).of(&Type::named(record)).extent();
            if extent.is_none_or(|it| it.size == builds.size) {
                continue;
            }
            for (name, item) in api.on(target) {
                let Item::Function(function) = item else { continue };
                if !item.references().contains(&record.as_str()) {
                    continue;
                }
                for symbol in function.symbols() {
                    let rules = builds.versions.iter().map(|span| Rule {
                        effect: Effect::ResizedBuild {
                            told_by: builds.told_by.clone(),
                            instead: builds.instead.get(symbol).cloned(),
                        },
                        from: Place::Build(span.from),
                        before: Place::Build(span.before),
                    });
                    all.entry((target, name, symbol)).or_default().extend(rules);
                }
            }
        }
    }
}
