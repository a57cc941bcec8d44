//! Writes a snapshot.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::envelope::{self, Origin};
use super::syntax::{REMOVED, path, quoted, word};
use crate::common::{Files, parallel};
use crate::model::*;

/// One line without its keyword, its item's name and its targets.
struct Line<'a> {
    /// The field, enumerator or property that the line describes. Lines with the same subject for
    /// different targets are written next to each other.
    subject: &'a str,
    text: String,
}

type Variant<'a> = (TargetSet, Vec<Line<'a>>);

/// The origin of each snapshot, by release and library.
pub type Origins = BTreeMap<(Release, String), Origin>;

/// One item's snapshot lines, grouped by the keyword that starts them.
type Lines = BTreeMap<&'static str, String>;

pub fn write(api: &Api) -> String {
    envelope::wrap(api, &body(items(api).values()), None, None)
}

/// The snapshots of `toolkits`, which come oldest first. Where `may_share` allows, a snapshot has
/// only the items that differ from its base: its library's first snapshot in that major release.
pub fn files<'a>(
    toolkits: impl IntoIterator<Item = &'a Toolkit>,
    origins: &Origins,
    may_share: impl Fn(&Api) -> bool,
) -> Files {
    let apis = toolkits.into_iter().flat_map(|toolkit| &toolkit.apis);
    let all = parallel::map(apis, |api| (api, items(api)));
    let each = all.iter().map(|(api, own)| {
        let is_base = |other: &Api| {
            (&other.library, other.release.major) == (&api.library, api.release.major)
                && may_share(other)
        };
        // A base line without `@ targets` is read as applying to every target of the derived
        // snapshot, so the base must not have a target that this release lacks.
        let base = all.iter().find(|(other, _)| is_base(other)).filter(|(base, _)| {
            base.release != api.release && (base.targets - api.targets).is_empty() && may_share(api)
        });
        let origin = origins.get(&(api.release, api.library.clone()));
        let text = match base {
            None => envelope::wrap(api, &body(own.values()), origin, None),
            Some((base, old)) => {
                let gone = old.keys().filter(|name| !own.contains_key(*name));
                let gone =
                    gone.map(|name| [(REMOVED, format!("{REMOVED} {}\n", word(name)))].into());
                let changed = own.iter().filter(|(name, lines)| old.get(*name) != Some(lines));
                let facts = body(changed.map(|it| it.1).chain(&gone.collect::<Vec<Lines>>()));
                envelope::wrap(api, &facts, origin, Some((base.release, &body(old.values()))))
            }
        };
        (path(api.release, &api.library), text)
    });
    each.collect()
}

fn body<'a>(items: impl Iterator<Item = &'a Lines>) -> String {
    let mut sections: BTreeMap<&str, String> = BTreeMap::new();
    for (keyword, lines) in items.flatten() {
        sections.entry(keyword).or_default().push_str(lines);
    }
    // `note` lines are not API, so they come last, after the changes that matter in a diff.
    let notes = sections.remove("note");
    let sections = sections.into_values().chain(notes).filter(|section| !section.is_empty());
    sections.map(|section| format!("\n{section}")).collect()
}

fn items(api: &Api) -> BTreeMap<&str, Lines> {
    let each = api.items.iter().map(|(name, item)| {
        let mut by_keyword: BTreeMap<&str, Vec<Variant>> = BTreeMap::new();
        for (targets, item) in item.variants() {
            let (keyword, facts) = facts(item);
            by_keyword.entry(keyword).or_default().push((targets, facts));
            if let Item::Function(function) = item {
                by_keyword.entry("note").or_default().push((targets, notes(&function.notes)));
                let dates = Vec::from_iter(function.dates.map(dates));
                by_keyword.entry("since").or_default().push((targets, dates));
            }
        }
        let (mut lines, written) = (Lines::new(), word(name));
        for (keyword, variants) in by_keyword {
            let section = lines.entry(keyword).or_default();
            for (targets, text) in merge(variants).iter().flat_map(|(_, texts)| texts.variants()) {
                section.extend([keyword, " ", &written, text, &suffix(targets, api.targets), "\n"]);
            }
        }
        (name.as_str(), lines)
    });
    each.collect()
}

/// Interleaves the lines of an item's per-target definitions, keeping each target's lines in order.
fn merge(variants: Vec<Variant<'_>>) -> Vec<(&str, PerTarget<String>)> {
    let mut merged: Vec<(&str, PerTarget<String>)> = Vec::new();
    for (targets, facts) in variants {
        let held: Vec<&str> = merged.iter().map(|(subject, _)| *subject).collect();
        let added: Vec<&str> = facts.iter().map(|fact| fact.subject).collect();
        let mut earlier = std::mem::take(&mut merged).into_iter();
        let mut facts = facts.into_iter();
        for step in capture_diff_slices(Algorithm::Myers, &held, &added) {
            let start = merged.len();
            merged.extend(earlier.by_ref().take(step.old_range().len()));
            for (index, fact) in facts.by_ref().take(step.new_range().len()).enumerate() {
                match step.tag() {
                    DiffTag::Equal => merged[start + index].1.insert(targets, fact.text),
                    _ => merged.push((fact.subject, PerTarget::from_iter([(targets, fact.text)]))),
                }
            }
        }
    }
    merged
}

fn suffix(targets: TargetSet, all: TargetSet) -> String {
    // `@ linux` stays the same when a release adds a CPU architecture, unlike a list of targets.
    match targets {
        _ if targets == all => String::new(),
        _ if targets == all & TargetSet::LINUX => " @ linux".into(),
        _ if targets == all & TargetSet::WINDOWS => " @ windows".into(),
        _ => targets.into_iter().fold(" @".into(), |text, t| text + " " + t.short_name()),
    }
}

fn facts(item: &Item) -> (&'static str, Vec<Line<'_>>) {
    let tag = item.tag().map(|tag| format!(" tag={}", word(tag))).unwrap_or_default();
    let (keyword, text, members) = match item {
        Item::Constant(constant) => ("constant", constant_text(constant), Vec::new()),
        Item::Enum(Enum { size, enumerators, .. }) => {
            ("enum", format!(" size={size}{tag}"), enumerators.iter().map(enumerator).collect())
        }
        Item::Function(function) => {
            ("function", quote_signature(&function.signature).to_string(), linkage(function))
        }
        Item::Record(Record { kind, size, align, fields, .. }) => (
            kind.keyword(),
            format!(" size={size} align={align}{tag}"),
            fields.iter().map(field).collect(),
        ),
        Item::Typedef(ty) => ("typedef", format!(" = {}", quote_names(ty)), Vec::new()),
        Item::Handle { .. } => ("handle", tag, Vec::new()),
        Item::Opaque { .. } => ("opaque", tag, Vec::new()),
        Item::Import { library } => ("import", format!(" from={}", word(library)), Vec::new()),
        Item::Skipped { reason } => ("skipped", format!(" {}", quoted(reason)), Vec::new()),
    };
    (keyword, [Line { subject: "", text }].into_iter().chain(members).collect())
}

fn constant_text(Constant { ty, value }: &Constant) -> String {
    let ty = ty.as_ref().map(|ty| format!(": {}", quote_names(ty))).unwrap_or_default();
    format!("{ty} = {}", value_text(value))
}

/// A constant's value as text. A struct is written with C's designated initializers.
pub fn value_text(value: &Value) -> String {
    let step = |step: &Step| match step {
        Step::Field(name) => format!(".{}", word(name)),
        Step::Index(at) => format!("[{at}]"),
    };
    let part = |Part { path, value }: &Part| {
        format!("{} = {}", String::from_iter(path.iter().map(step)), value_text(value))
    };
    match value {
        Value::Int(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Text(value) => quoted(value),
        Value::Parts(parts) => format!("{{{}}}", Vec::from_iter(parts.iter().map(part)).join(", ")),
    }
}

fn enumerator(Enumerator { name, value, fingerprint }: &Enumerator) -> Line<'_> {
    let comment = fingerprint.map(|digest| format!(" comment={digest:08x}")).unwrap_or_default();
    Line { subject: name, text: format!("::{} = {value}{comment}", word(name)) }
}

fn field(Field { name, anonymous, ty, offset, bits }: &Field) -> Line<'_> {
    let bits = bits.map(|b| format!(" shift={} width={}", b.shift, b.width)).unwrap_or_default();
    let anonymous = if *anonymous { " anonymous" } else { "" };
    let text = format!(".{}: {} offset={offset}{bits}{anonymous}", word(name), quote_names(ty));
    Line { subject: name, text }
}

fn linkage(function: &Function) -> Vec<Line<'_>> {
    let symbol = |subject, name| Line { subject, text: format!(" {subject}={}", word(name)) };
    let mut facts = vec![symbol("symbol", &function.symbol)];
    facts.extend(function.per_thread_symbol.as_deref().map(|name| symbol("per-thread", name)));
    facts.extend(function.wraps.as_deref().map(|name| symbol("wraps", name)));
    if function.deprecated {
        facts.push(Line { subject: "deprecated", text: " deprecated".into() });
    }
    facts
}

fn dates(Dates { name, symbol, per_thread_symbol }: Dates) -> Line<'static> {
    let per_thread = per_thread_symbol.map(|it| format!(" per-thread={it}")).unwrap_or_default();
    Line { subject: "", text: format!(" name={name} symbol={symbol}{per_thread}") }
}

fn notes(notes: &Notes) -> Vec<Line<'_>> {
    let lists = [
        ("group", notes.group.as_slice()),
        ("statuses", &notes.statuses),
        ("related", &notes.related),
    ];
    let fact = |(subject, names): (&'static str, &[String])| {
        let text = names.iter().fold(format!(" {subject}"), |text, name| text + " " + &word(name));
        (!names.is_empty()).then_some(Line { subject, text })
    };
    lists.into_iter().filter_map(fact).collect()
}

/// Quotes the names in the type where [`word`] requires it, since a C typedef may be called `u8`.
fn quote_names(ty: &Type) -> Type {
    match ty {
        Type::Void | Type::Scalar(_) => ty.clone(),
        Type::Named(name) => Type::named(word(name)),
        Type::Pointer(access, to) => Type::Pointer(*access, quote_names(to).into()),
        Type::Array(element, length) => Type::Array(quote_names(element).into(), *length),
        Type::Callback(signature) => Type::Callback(quote_signature(signature).into()),
    }
}

fn quote_signature(Signature { params, variadic, returns }: &Signature) -> Signature {
    let param =
        |param: &Param| Param { name: word(&param.name).into(), ty: quote_names(&param.ty) };
    Signature {
        params: params.iter().map(param).collect(),
        variadic: *variadic,
        returns: quote_names(returns),
    }
}
