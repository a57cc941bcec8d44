//! Makes random models for the property tests.

use ctk_codegen::model::*;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(13);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Drawn from few, so that two models share names and types refer to each other, even in circles.
fn name() -> impl Strategy<Value = String> {
    let plain = select(vec!["a", "b", "c", "d", "a_v2", "a_b", "reserved", "reserved2", "anon"]);
    let odd = select(vec!["u8", "c_void", "fn", "d3d9.h", "é$", "a @ linux", "\"\n", "deprecated"]);
    prop_oneof![8 => plain, 1 => odd].prop_map(String::from)
}

pub fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..8).prop_map(String::from_iter)
}

pub fn ty() -> BoxedStrategy<Type> {
    let scalars = vec![Scalar::Int, Scalar::I32, Scalar::U8, Scalar::Long, Scalar::Double];
    let leaf = prop_oneof![
        Just(Type::Void),
        select(scalars).prop_map(Type::Scalar),
        name().prop_map(Type::Named),
    ];
    let nested = leaf.prop_recursive(3, 6, 2, |inner| {
        prop_oneof![
            (select(vec![Access::Const, Access::Mut]), inner.clone())
                .prop_map(|(access, to)| Type::Pointer(access, to.into())),
            (inner.clone(), 0..4u64).prop_map(|(of, length)| Type::Array(of.into(), length)),
            signature(inner).prop_map(|signature| Type::Callback(signature.into())),
        ]
    });
    nested.boxed()
}

fn signature(ty: BoxedStrategy<Type>) -> impl Strategy<Value = Signature> {
    let param = (name(), ty.clone()).prop_map(|(name, ty)| Param { name, ty });
    (vec(param, 0..3), any::<bool>(), ty).prop_map(|(params, variadic, returns)| Signature {
        params,
        variadic,
        returns,
    })
}

fn integer() -> impl Strategy<Value = i128> {
    prop_oneof![8 => -1..5i128, 1 => Just(u64::MAX.into()), 1 => any::<i128>()]
}

fn part() -> impl Strategy<Value = Part> {
    let step = prop_oneof![name().prop_map(Step::Field), (0..3u64).prop_map(Step::Index)];
    let value = prop_oneof![integer().prop_map(Value::Int), any::<f64>().prop_map(Value::Float)];
    (name(), vec(step, 0..3), value).prop_map(|(first, rest, value)| Part {
        path: [vec![Step::Field(first)], rest].concat(),
        value,
    })
}

fn constant() -> impl Strategy<Value = Item> {
    let value = prop_oneof![
        4 => integer().prop_map(Value::Int),
        1 => any::<u64>().prop_map(|bits| Value::Float(f64::from_bits(bits))),
        1 => select(vec![-0.0, 1.0, f64::NAN, f64::NEG_INFINITY]).prop_map(Value::Float),
        1 => text().prop_map(Value::Text),
        1 => vec(part(), 0..3).prop_map(Value::Parts),
    ];
    (option::of(ty()), value).prop_map(|(ty, value)| Item::Constant(Constant { ty, value }))
}

fn enumeration() -> impl Strategy<Value = Item> {
    let members = btree_map(name(), (integer(), option::of(0..2u32)), 0..5);
    (option::of(name()), select(vec![4, 8]), members).prop_map(|(tag, size, members)| {
        let mut enumerators: Vec<_> = members
            .into_iter()
            .map(|(name, (value, fingerprint))| Enumerator { name, value, fingerprint })
            .collect();
        enumerators.sort_by_key(|enumerator| enumerator.value);
        Item::Enum(Enum { tag, size, enumerators })
    })
}

fn function() -> impl Strategy<Value = Item> {
    let notes = (option::of(name()), vec(name(), 0..2), vec(name(), 0..2))
        .prop_map(|(group, statuses, related)| Notes { group, statuses, related });
    let minor =
        || (any::<u16>(), any::<u16>()).prop_map(|(major, minor)| MinorRelease { major, minor });
    let dates = (minor(), minor(), option::of(minor()))
        .prop_map(|(name, symbol, per_thread_symbol)| Dates { name, symbol, per_thread_symbol });
    let symbols = (name(), option::of(name()), option::of(name()));
    (symbols, option::of(dates), signature(ty()), any::<bool>(), notes).prop_map(
        |((symbol, per_thread_symbol, wraps), dates, signature, deprecated, notes)| {
            Item::Function(Function {
                symbol,
                per_thread_symbol,
                wraps,
                dates,
                signature,
                deprecated,
                notes,
            })
        },
    )
}

fn record() -> impl Strategy<Value = Item> {
    let bits =
        option::weighted(0.2, (0..8u8, 1..9u8).prop_map(|(shift, width)| Bits { shift, width }));
    let fields = btree_map(name(), (ty(), 0..4u64, bits), 0..5).prop_map(|fields| {
        let field = |(name, (ty, offset, bits)): (String, _)| Field {
            anonymous: name == "anon",
            name,
            ty,
            offset,
            bits,
        };
        fields.into_iter().map(field).collect::<Vec<_>>()
    });
    let kind = select(vec![RecordKind::Struct, RecordKind::Union]);
    (kind, option::of(name()), 8..10u64, select(vec![4, 8]), fields.prop_shuffle()).prop_map(
        |(kind, tag, size, align, fields)| Item::Record(Record { kind, tag, size, align, fields }),
    )
}

fn item() -> impl Strategy<Value = Item> {
    prop_oneof![
        3 => constant(),
        3 => enumeration(),
        3 => function(),
        3 => record(),
        2 => ty().prop_map(Item::Typedef),
        1 => name().prop_map(|tag| Item::Handle { tag }),
        1 => name().prop_map(|tag| Item::Opaque { tag }),
        1 => name().prop_map(|library| Item::Import { library }),
        1 => text().prop_map(|reason| Item::Skipped { reason }),
    ]
}

fn targets() -> impl Strategy<Value = TargetSet> {
    let some = vec(select(Target::ALL.to_vec()), 1..4).prop_map(TargetSet::from_iter);
    prop_oneof![Just(TargetSet::ALL), some]
}

pub fn api() -> impl Strategy<Value = Api> {
    let items = btree_map(name(), vec((targets(), item()), 1..4), 0..8);
    (targets(), items).prop_map(|(targets, items)| {
        let within = |variants: Vec<(TargetSet, Item)>| -> PerTarget<Item> {
            variants.into_iter().map(|(on, item)| (on & targets, item)).collect()
        };
        let items = items.into_iter().map(|(name, variants)| (name, within(variants)));
        Api {
            library: "demo".into(),
            release: Release { major: 1, minor: 0, patch: 0 },
            targets,
            items: items
                .filter(|it| it.1.first().is_some())
                .map(|(name, it)| (name, it.into()))
                .collect(),
        }
    })
}
