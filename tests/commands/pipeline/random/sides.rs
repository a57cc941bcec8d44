//! Writes the C and the Rust that pass a record to each other. Each side fills it and sums it up
//! through its own idea of the fields, and every sum must be the one that C gets by itself.

use std::collections::HashMap;

use super::header::{Kind, Leaf, Random};

pub struct Exchange {
    /// The library's name, and the record's there.
    library: String,
    record: String,
    leaves: Vec<(Leaf, i64)>,
    /// The types of the arguments before it, which use up registers, in C and in Rust.
    before: Vec<(&'static str, &'static str)>,
}

impl Exchange {
    pub fn new(random: &mut Random, library: &str, index: usize, leaves: &[Leaf]) -> Self {
        let mut value = |kind| match kind {
            Kind::Bool => 1,
            Kind::Float => 1 + random.below(9999) as i64,
            _ => random.below(usize::MAX) as i64,
        };
        let leaves = leaves.iter().map(|leaf| (leaf.clone(), value(leaf.kind))).collect();
        let mut count = |most: usize| [0, 0, 1, most - 1, most, most + 1][random.below(6)];
        let before = [vec![("long", "i64"); count(6)], vec![("double", "f64"); count(8)]].concat();
        Self { library: library.to_owned(), record: format!("R{index}"), leaves, before }
    }

    /// What the names of its functions start with.
    fn prefix(&self) -> String {
        format!("{}_{}", self.library, self.record)
    }

    fn each(&self, text: impl Fn(usize, &(&str, &str)) -> String) -> String {
        self.before.iter().enumerate().map(|(at, ty)| text(at, ty)).collect()
    }

    /// Each function's prototype and body.
    pub fn c(&self) -> Vec<(String, String)> {
        let (p, r) = (self.prefix(), &self.record);
        let (mut fill, mut sum) = (String::new(), String::new());
        for (Leaf { c, kind, .. }, value) in &self.leaves {
            let cast = if *kind == Kind::Pointer { "(void *)" } else { "" };
            fill += &format!("(*v){c} = {cast}{value}LL; ");
            sum += &format!("s = s * 31 + (long long)(*v){c}; ");
        }
        let params =
            self.each(|at, (ty, _)| format!("{ty} a{at}, ")) + &format!("{r} v, long x, double y");
        let arguments = self.each(|at, _| format!("{}, ", at + 1));
        let intact = self.each(|at, _| format!("a{at} == {} && ", at + 1));
        let filled = format!("{r} v; {p}_fill(&v);");
        vec![
            (
                format!("long {p}_layout(void)"),
                format!("return sizeof({r}) * 1000 + _Alignof({r});"),
            ),
            (format!("void {p}_fill({r} *v)"), fill),
            (format!("long {p}_sum({r} *v)"), format!("unsigned long s = 7; {sum} return s;")),
            (
                format!("long {p}_take({params})"),
                format!("return {p}_sum(&v) + !({intact}x == 77 && y == 88);"),
            ),
            (
                format!("{r} {p}_give(long x)"),
                format!("{filled} if (x != 77) __builtin_trap(); return v;"),
            ),
            (
                format!("long {p}_call({r} (*back)({params}))"),
                format!("{filled} {r} w = back({arguments}v, 77, 88); return {p}_sum(&w);"),
            ),
        ]
    }

    /// A function that prints what disagrees. `names` has the Rust of each marked field, and for a
    /// bit-field the setter too. `None` if a field is not among them.
    pub fn rust(
        &self,
        names: &HashMap<String, (String, String)>,
        passes: bool,
    ) -> Option<(String, String)> {
        let (p, library, r) = (self.prefix(), &self.library, &self.record);
        let (mut fill, mut sum) = (String::new(), String::new());
        for (leaf, value) in &self.leaves {
            let (mut place, mut setter) = ("v".to_owned(), "");
            for step in leaf.marked.split(".<").skip(1) {
                let (mark, index) = step.split_once('>').unwrap();
                let found = names.get(mark)?;
                place += &format!(".{}{index}", found.0);
                setter = &found.1;
            }
            let (value, inner) = match leaf.kind {
                Kind::Bool => ("true".to_owned(), ""),
                Kind::Pointer => (format!("{value}_i64 as usize as _"), ""),
                Kind::Enum => (format!("{value}_i64 as _"), ".0"),
                Kind::Integer | Kind::Float => (format!("{value}_i64 as _"), ""),
            };
            // The copies avoid references into a packed record. Only a reference finds a getter `into`.
            let read = if leaf.is_bit_field {
                let (owner, getter) = place.rsplit_once('.').unwrap();
                fill += &format!(
                    "let mut o = {owner}; let mut x = (&o).{getter}(); x{inner} = {value}; o.{setter}(x); {owner} = o;\n"
                );
                format!("(&{{ {owner} }}).{getter}()")
            } else {
                fill += &format!("{place}{inner} = {value};\n");
                place
            };
            sum += &format!("s = mix(s, {read}{inner} as i64);\n");
        }
        let params = self.each(|at, (_, ty)| format!("a{at}: {ty}, "));
        let arguments = self.each(|at, (_, ty)| format!("{}_{ty}, ", at + 1));
        let intact = self.each(|at, (_, ty)| format!("a{at} == {}_{ty} && ", at + 1));
        let by_value = format!(
            "unsafe extern \"C\" fn back({params}v: T, x: i64, y: f64) -> T {{
                agree(\"{p} as a callback's argument\", {intact}x == 77 && y == 88.0 && sum(v) == sum(fill()));
                fill()
            }}
            agree(\"{p} as an argument\", got(c::{p}_take({arguments}fill(), 77, 88.0)) == want);
            agree(\"{p} as a result\", sum(c::{p}_give(77).unwrap()) == want);
            agree(\"{p} as a callback's result\", got(c::{p}_call(Some(back))) == want);"
        );
        let function = format!(
            "unsafe fn {p}() {{
                use ctk_bindings::v13_3::{library} as c;
                type T = c::{r};
                unsafe fn fill() -> T {{ let mut v = T::default(); {fill} v }}
                unsafe fn sum(v: T) -> i64 {{ let mut s = 7; {sum} s }}
                let layout = got(c::{p}_layout()) as usize == size_of::<T>() * 1000 + align_of::<T>();
                if !agree(\"{p} in size or alignment\", layout) {{ return; }}
                let mut v = T::default();
                let _ = c::{p}_fill(&mut v);
                let want = got(c::{p}_sum(&mut v));
                agree(\"{p} as Rust reads it\", sum(v) == want);
                v = fill();
                agree(\"{p} as Rust writes it\", got(c::{p}_sum(&mut v)) == want);
                {}
            }}\n",
            if passes { &by_value } else { "" }
        );
        Some((p, function))
    }
}
