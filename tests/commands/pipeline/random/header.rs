//! Writes a random header, and knows where each number in its records is.

use std::collections::HashSet;
use std::fmt::Write;

/// SplitMix64, so that a seed means the same header for good.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer,
    Float,
    Bool,
    Pointer,
    Enum,
}

/// One number within a record.
#[derive(Clone)]
pub struct Leaf {
    /// As C writes it after the record: `.a[1].b`.
    pub c: String,
    /// The same, with `<n>` for the field whose comment is `mark<n>`, and with anonymous members.
    pub marked: String,
    pub kind: Kind,
    pub is_bit_field: bool,
}

/// A type as C spells it. Of a union, `leaves` has those of one member.
#[derive(Clone)]
struct Type {
    c: String,
    /// Zero if it cannot be a bit-field.
    bits: usize,
    leaves: Vec<Leaf>,
}

pub struct Header<'a> {
    pub text: String,
    /// The leaves of `R0`, `R1` and so on, which are typedefs of the records.
    pub records: Vec<Vec<Leaf>>,
    random: &'a mut Random,
    /// Few, so that they meet.
    words: Vec<&'static str>,
    /// The names of typedefs and enumerators.
    file_scope: HashSet<String>,
    types: Vec<Type>,
    marks: usize,
}

/// Words that mean something to Rust or to the generated crate. Changing the list changes every
/// seed's header; `names` is the test that follows the renderer's own vocabulary.
const WORDS: &str = "Self self super crate type fn impl match mod move ref use where loop dyn async \
    box gen try in as let mut pub true Option Some None Result Ok Err Default Debug Clone Copy \
    core ffi c_int c_void u8 u32 i64 usize f32 bool str clone fmt eq hash into from new \
    get set bits read write value values names other size_of align transparent repr anon arg0 \
    _padding1 _bits0 _opaque checked symbols prelude LIBRARY Error NULL";

const INTEGERS: &[(&str, usize)] = &[
    ("char", 8),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long long", 64),
];

fn number(c: &str, bits: usize, kind: Kind) -> Type {
    let leaf = Leaf { c: String::new(), marked: String::new(), kind, is_bit_field: false };
    Type { c: c.to_owned(), bits, leaves: vec![leaf] }
}

impl<'a> Header<'a> {
    pub fn new(random: &'a mut Random, records: usize) -> Self {
        // No two headers have a mark in common, since their types may move to the shared module.
        let marks = random.0 as usize * 10_000;
        let vocabulary = Vec::from_iter(WORDS.split_whitespace());
        let words = (0..5).map(|_| random.pick(&vocabulary)).collect();
        let (text, file_scope, mut tags) = (String::new(), HashSet::new(), HashSet::new());
        let mut header =
            Self { text, records: vec![], random, words, file_scope, types: vec![], marks };
        let [constant, alias, enumeration, first, last] = [(); 5].map(|()| header.global_name());
        let (integer, bits) = header.random.pick(INTEGERS);
        let packed = header.random.pick(&["", "", "__attribute__((packed))"]);
        let value = header.random.pick(&["1", "-1", "200", "70000", "-5000000000"]);
        header.text = format!(
            "enum {{ {constant} = 3 }};\ntypedef {integer} {alias};\n\
             typedef enum {packed} {{ {first}, {last} = {value} }} {enumeration};\n"
        );
        header.types =
            vec![number(&alias, bits, Kind::Integer), number(&enumeration, 8, Kind::Enum)];
        for index in 0..records {
            let (tag, name) = (header.name(&mut tags), header.global_name());
            let pack = header.random.one_in(8).then(|| header.random.pick(&[1, 2, 4, 8]));
            let Type { c, leaves, .. } = header.record(&tag, &mut HashSet::new(), 0);
            let (definition, name) = match header.random.one_in(2) {
                true => (format!("typedef {c} {name};"), name),
                false => (format!("{c};"), format!("{} {tag}", c.split(' ').next().unwrap())),
            };
            let definition = match pack {
                Some(pack) => {
                    format!("#pragma pack(push, {pack})\n{definition}\n#pragma pack(pop)")
                }
                None => definition,
            };
            writeln!(header.text, "{definition}\ntypedef {name} R{index};").unwrap();
            header.types.push(Type { c: name, bits: 0, leaves: leaves.clone() });
            header.records.push(leaves);
        }
        header
    }

    fn global_name(&mut self) -> String {
        let name = self.name(&mut self.file_scope.clone());
        self.file_scope.insert(name.clone());
        name
    }

    fn name(&mut self, taken: &mut HashSet<String>) -> String {
        let word = self.random.pick(&self.words);
        let mut name =
            self.random.pick(&["@", "@", "@", "@_", "set_@", "@_tag", "@_anon"]).replace('@', word);
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn record(&mut self, tag: &str, names: &mut HashSet<String>, depth: usize) -> Type {
        let (is_union, likes_floats) = (self.random.one_in(5), self.random.one_in(2));
        let (mut body, mut members) = (String::new(), Vec::new());
        for _ in 0..self.random.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6]) {
            let (text, leaves) = self.member(names, depth, likes_floats, is_union);
            body += &text;
            members.push(leaves);
        }
        let attribute = match self.random.below(14) {
            0 => "__attribute__((packed))".to_owned(),
            1 => format!("__attribute__((aligned({})))", self.random.pick(&[2, 8, 16, 16, 32, 64])),
            _ => String::new(),
        };
        let leaves = if is_union && !members.is_empty() {
            self.random.pick(&members)
        } else {
            members.concat()
        };
        let keyword = if is_union { "union" } else { "struct" };
        Type { c: format!("{keyword} {attribute} {tag} {{\n{body}}}"), bits: 0, leaves }
    }

    fn member(
        &mut self,
        names: &mut HashSet<String>,
        depth: usize,
        likes_floats: bool,
        in_union: bool,
    ) -> (String, Vec<Leaf>) {
        self.marks += 1;
        let (comment, mark) =
            (format!("/** mark{} */\n", self.marks), format!(".<{}>", self.marks));
        let within = |leaves: &[Leaf], c: &str, marked: &str, is_bit_field: bool| -> Vec<Leaf> {
            let each = leaves.iter().map(|leaf| Leaf {
                c: format!("{c}{}", leaf.c),
                marked: format!("{marked}{}", leaf.marked),
                is_bit_field: is_bit_field || leaf.is_bit_field,
                kind: leaf.kind,
            });
            each.collect()
        };
        let ty = match self.random.below(20) {
            0 if depth < 2 => {
                // Older libclangs refuse an anonymous member's field that is named like a typedef.
                // `a_member_of_an_anonymous_union_does_not_pass_for_a_typedef` tests that case.
                names.extend(self.file_scope.iter().cloned());
                let Type { c, leaves, .. } = self.record("", names, depth + 1);
                return (format!("{comment}{c};\n"), within(&leaves, "", &mark, false));
            }
            1 if depth < 2 => self.record("", &mut HashSet::new(), depth + 1),
            2..=5 => self.random.pick(&self.types),
            6 => self
                .random
                .pick(&[number("_Bool", 1, Kind::Bool), number("void *", 0, Kind::Pointer)]),
            roll if roll < 9 || likes_floats && roll < 17 => {
                number(self.random.pick(&["float", "float", "double"]), 0, Kind::Float)
            }
            _ => {
                let (c, bits) = self.random.pick(INTEGERS);
                number(c, bits, Kind::Integer)
            }
        };
        let (c, name) = (&ty.c, self.name(names));
        let attribute = match self.random.below(16) {
            0 => format!(" __attribute__((aligned({})))", self.random.pick(&[2, 4, 8, 8, 16])),
            1 if self.random.one_in(2) => " __attribute__((packed))".to_owned(),
            _ => String::new(),
        };
        let width = 1 + self.random.below(ty.bits.max(1));
        match self.random.below(12) {
            0 if ty.bits > 0 => {
                (format!("{c} : {}{attribute};\n", self.random.pick(&[0, width, width])), vec![])
            }
            1..=3 if ty.bits > 0 && (!in_union || self.random.one_in(8)) => {
                let leaves = within(&ty.leaves, &format!(".{name}"), &mark, true);
                (format!("{comment}{c} {name} : {width}{attribute};\n"), leaves)
            }
            4 if ty.leaves.len() < 8 => {
                let length = self.random.pick(&[0, 1, 2, 2, 2, 3, 3, 4, 5]);
                let element = |at| {
                    within(&ty.leaves, &format!(".{name}[{at}]"), &format!("{mark}[{at}]"), false)
                };
                (
                    format!("{comment}{c} {name}[{length}]{attribute};\n"),
                    (0..length).flat_map(element).collect(),
                )
            }
            _ => (
                format!("{comment}{c} {name}{attribute};\n"),
                within(&ty.leaves, &format!(".{name}"), &mark, false),
            ),
        }
    }
}
