//! Checks what must hold for the diff of any two models.

use ctk_codegen::model::*;
use ctk_codegen::reports::diff::{Change, Diff, Format};
use ctk_testkit::stages::toolkit;
use proptest::prelude::*;
use proptest::sample::Index;

use super::models;

fn diff(old: &Api, new: &Api) -> Diff {
    Diff::new(&toolkit(old.clone()), &toolkit(new.clone()), TargetSet::ALL, &Default::default())
}

/// Each change on each target, as the two states that it joins. Severity has a direction.
fn states(diff: &Diff, flip: bool) -> Vec<String> {
    let of = |change: &Change| {
        let (old, new) = (change.old.as_ref(), change.new_facts());
        let ends = if flip { (new, old) } else { (old, new) };
        let state = format!("{ends:?} {:?}", change.differs);
        let targets = change.targets.unwrap_or(TargetSet::ALL);
        targets.into_iter().map(move |target| format!("{state} {target}"))
    };
    let mut states: Vec<_> = diff.changes.iter().flat_map(of).collect();
    states.sort();
    states
}

/// The model on every target, with no enumerator declared twice, as in C.
fn valid(mut api: Api) -> Api {
    api.targets = TargetSet::ALL;
    for (name, variants) in api.items.clone() {
        let qualify = |(targets, item): (TargetSet, &Item)| {
            let mut item = item.clone();
            if let Item::Enum(item) = &mut item {
                item.enumerators.iter_mut().for_each(|it| it.name = format!("{name}/{}", it.name));
            }
            (targets, item)
        };
        *api.items.variants_mut(name.clone()) = variants.variants().map(qualify).collect();
    }
    api
}

/// The item with one fact changed, in every way that there is.
fn mutants(item: &Item) -> Vec<Item> {
    fn each<T: Clone>(value: &T, edits: &[&dyn Fn(&mut T)]) -> Vec<T> {
        let apply = |edit: &&dyn Fn(&mut T)| {
            let mut value = value.clone();
            edit(&mut value);
            value
        };
        edits.iter().map(apply).collect()
    }
    let other = || Type::Scalar(Scalar::I16);
    let new = || String::from("new");
    let mut all: Vec<Item> = match item {
        Item::Constant(it) => {
            let edits = each(it, &[&|it| it.value = Value::Int(77), &|it| it.ty = Some(other())]);
            edits.into_iter().map(Item::Constant).collect()
        }
        Item::Enum(it) => {
            let extra = Enumerator { name: new(), value: 77, fingerprint: None };
            let edits = each(
                it,
                &[
                    &|it| it.size += 1,
                    &|it| it.tag = Some(new()),
                    &|it| it.enumerators.push(extra.clone()),
                    &|it| drop(it.enumerators.pop()),
                    &|it| it.enumerators.iter_mut().take(1).for_each(|e| e.name = new()),
                    &|it| it.enumerators.iter_mut().take(1).for_each(|e| e.value ^= 64),
                    &|it| it.enumerators.iter_mut().take(1).for_each(|e| e.fingerprint = Some(77)),
                ],
            );
            edits.into_iter().map(Item::Enum).collect()
        }
        Item::Function(it) => {
            let edits = each(
                it,
                &[
                    &|it| it.symbol = new(),
                    &|it| it.per_thread_symbol = Some(new()),
                    &|it| it.deprecated ^= true,
                    &|it| it.signature.variadic ^= true,
                    &|it| it.signature.returns = other(),
                    &|it| drop(it.signature.params.pop()),
                    &|it| it.signature.params.iter_mut().take(1).for_each(|p| p.ty = other()),
                ],
            );
            edits.into_iter().map(Item::Function).collect()
        }
        Item::Record(it) => {
            let extra = Field { name: new(), anonymous: false, ty: other(), offset: 0, bits: None };
            let bits = Some(Bits { shift: 0, width: 17 });
            let edits = each(
                it,
                &[
                    &|it| it.size += 1,
                    &|it| it.align *= 2,
                    &|it| it.tag = Some(new()),
                    &|it| it.kind = RecordKind::Union,
                    &|it| it.fields.push(extra.clone()),
                    &|it| drop(it.fields.pop()),
                    &|it| it.fields.iter_mut().take(1).for_each(|f| f.name = new()),
                    &|it| it.fields.iter_mut().take(1).for_each(|f| f.ty = other()),
                    &|it| it.fields.iter_mut().take(1).for_each(|f| f.offset += 1),
                    &|it| it.fields.iter_mut().take(1).for_each(|f| f.bits = bits),
                ],
            );
            edits.into_iter().map(Item::Record).collect()
        }
        Item::Import { .. } => vec![Item::Import { library: new() }],
        Item::Opaque { .. } => vec![Item::Opaque { tag: new() }],
        _ => Vec::new(),
    };
    all.extend([Item::Typedef(other()), Item::Handle { tag: new() }]);
    if !matches!(item, Item::Skipped { .. }) {
        all.push(Item::Skipped { reason: new() });
    }
    all.retain(|mutant| mutant != item);
    all
}

proptest! {
    #![proptest_config(models::seeded(300))]

    #[test]
    fn a_model_does_not_differ_from_itself(api in models::api()) {
        prop_assert_eq!(diff(&api, &api).changes, []);
    }

    #[test]
    fn the_reverse_diff_is_its_mirror(a in models::api(), b in models::api()) {
        let (a, b) = (valid(a), valid(b));
        prop_assert_eq!(states(&diff(&a, &b), false), states(&diff(&b, &a), true));
    }

    #[test]
    fn any_single_change_shows(api in models::api(), pick: Index, on: Index) {
        let (old, target) = (valid(api), *on.get(&Target::ALL));
        let items: Vec<_> = old.on(target).collect();
        prop_assume!(!items.is_empty());
        let &(name, item) = pick.get(&items);
        for mutant in mutants(item) {
            let mut new = old.clone();
            new.items.variants_mut(name.to_string()).insert(target.into(), mutant.clone());
            let changes = diff(&old, &new).changes;
            prop_assert!(!changes.is_empty(), "{item:?} to {mutant:?}");
            prop_assert!(changes.iter().all(|change| change.targets == Some(target.into())));
        }
    }
}

proptest! {
    #![proptest_config(models::seeded(60))]

    #[test]
    fn any_diff_can_be_reported(a in models::api(), b in models::api()) {
        let diff = diff(&a, &b);
        let json: serde_json::Value = serde_json::from_str(&diff.render(Format::Json).unwrap())?;
        prop_assert_eq!(json["changes"].as_array().unwrap().len(), diff.changes.len());
        prop_assert!(diff.render(Format::Text).unwrap().contains("1.0.0 -> 1.0.0"));
        let markdown = diff.render(Format::Markdown).unwrap();
        prop_assert!(!markdown.contains(|c: char| c.is_control() && c != '\n'));
    }
}
