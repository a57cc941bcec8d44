//! Random structs and signatures. NVRTC tells their layouts, and rustc must agree.
//!
//! `CTK_RANDOM_SEEDS=0..200` chooses the sources.

use std::fmt::Write;
use std::{env, fs};

use ctk_testkit::package::Package;
use ctk_testkit::{exits, write};

use crate::{FLAVORS, RELEASE, judge, kernels};

const TYPES: usize = 12;
const KERNELS: usize = 12;

#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "char", "signed char", "unsigned char", "short", "uint16_t", "int", "unsigned", "long",
    "unsigned long", "long long", "int64_t", "size_t",
];

#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "bool", "float", "double", "ptrdiff_t", "uintptr_t", "__half", "__half2", "__nv_bfloat16",
    "__nv_bfloat162", "__nv_fp8_e4m3", "__nv_fp8x4_e5m2", "dim3", "double4_32a", "long4_16a",
    "cudaTextureObject_t", "cudaPitchedPtr", "void *", "const void *",
];

#[rustfmt::skip]
const VECTORS: &[&str] = &[
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong", "ulonglong",
    "float", "double",
];

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn nvrtc_agrees_on_random_signatures() {
    let range = env::var("CTK_RANDOM_SEEDS").unwrap_or("0..10".into());
    let (first, end) = range.split_once("..").expect("a range such as 0..200");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let package = Package::for_launchers("random-kernels");
    let (mut program, mut bound, mut offsets) = ("fn main() {}\n".to_owned(), 0, 0);
    for seed in seeds.clone() {
        let (source, path) = (Source::new(seed), package.folder().join(format!("k{seed}.cu")));
        write(&path, &source.text);
        let mut compiled = None;
        for flavor in FLAVORS {
            let out = package.folder().join(format!("k{seed}_{flavor}.rs"));
            let said = exits(0, kernels(&path, &out).args(["--for", flavor, "--ctk", RELEASE]));
            let rust = fs::read_to_string(&out).unwrap();
            let ptx: &String = compiled.get_or_insert_with(|| {
                let checked = judge::checked(&source.without(&said.stderr), &rust);
                judge::ptx(&checked, package.folder(), 90)
                    .unwrap_or_else(|log| panic!("{path:?}: {log}"))
            });
            let fields = source.offsets(&rust, ptx);
            bound += judge::launchers(&rust).len();
            offsets += fields.lines().count();
            write(&out, rust.clone() + &judge::assertions(&rust, ptx) + &fields);
            writeln!(program, "mod k{seed}_{flavor};").unwrap();
        }
    }
    let diagnostics = package.program("main", &program).clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
    let (all, bound, offsets) = (seeds.count() * KERNELS, bound / 2, offsets / 2);
    println!("{bound} of {all} kernels were bound, with {offsets} fields");
    assert!(bound * 3 > all * 2 && offsets > bound, "too much is skipped");
}

struct Source {
    state: u64,
    text: String,
    types: Vec<String>,
    /// Each struct, with the number of its fields.
    structs: Vec<(String, usize)>,
}

impl Source {
    fn new(seed: u64) -> Self {
        let text = "#include <stdint.h>\n#include <cuda_fp8.h>\n\
                    template <class T, int N> struct Row { char tag; T items[N]; };\n";
        let mut source =
            Self { state: seed, text: text.into(), types: Vec::new(), structs: Vec::new() };
        (0..TYPES).for_each(|index| source.define(format!("T{index}")));
        (0..KERNELS).for_each(|index| source.kernel(index));
        source
    }

    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn ty(&mut self) -> String {
        match self.below(14) {
            0..3 => self.pick(INTEGERS).to_owned(),
            3..5 => self.pick(OTHERS).to_owned(),
            5..7 => format!("{}{}", self.pick(VECTORS), 1 + self.below(4)),
            7..9 => self.ty() + self.pick(&[" *", " const *", " *__restrict__", " volatile *"]),
            9 => format!("Row<{}, {}>", self.pick(INTEGERS), 1 + self.below(3)),
            _ if self.types.is_empty() => "int".to_owned(),
            _ => {
                let index = self.below(self.types.len());
                self.types[index].clone()
            }
        }
    }

    fn define(&mut self, name: String) {
        let count = 1 + self.below(5);
        let mut fields = String::new();
        for index in 0..count {
            let aligned = self.pick(&["", "", "", "", "", "", "", "", "", "__align__(16)"]);
            let (ty, array) = (self.ty(), self.pick(&["", "", "", "", "", "[1]", "[3]", "[2][2]"]));
            write!(fields, "{ty} f{index}{array} {aligned}; ").unwrap();
        }
        let kind = self.below(12);
        let definition = match kind {
            0 => format!("enum {name} {{ {name}_A = -{count}, {name}_B }};"),
            1 => format!("enum class {name} : {} {{ A, B = {count} }};", self.pick(INTEGERS)),
            2 => format!("union {name} {{ {fields}}};"),
            3 => format!("typedef {} {name};", self.ty()),
            4 => format!(
                "#pragma pack(push, {})\nstruct {name} {{ {fields}}};\n#pragma pack(pop)",
                1 << self.below(3)
            ),
            5 => format!("struct __align__({}) {name} {{ {fields}}};", 32 << self.below(2)),
            6 => format!("typedef struct {{ {fields}}} {name};"),
            7 => format!(
                "struct {name} {{ union {{ char c; {} u; }}; struct {{ short s; }} inner[2]; {fields}}};",
                self.pick(INTEGERS)
            ),
            _ => format!("struct {name} {{ {fields}}};"),
        };
        writeln!(self.text, "{definition}").unwrap();
        for index in (0..count).filter(|_| kind > 3) {
            let offset = format!("__INTADDR__(&(({name} *)0)->f{index})");
            writeln!(self.text, "__device__ size_t at_{name}_f{index} = 1 + {offset};").unwrap();
        }
        self.structs.extend((kind > 3).then(|| (name.clone(), count)));
        self.types.push(name);
    }

    fn kernel(&mut self, index: usize) {
        let params = Vec::from_iter((0..self.below(7)).map(|at| format!("{} p{at}", self.ty())));
        let head = format!("__global__ void k{index}({}) {{}}", params.join(", "));
        let kernel = match self.below(4) {
            0 => format!("namespace outer {{ {head} }}"),
            1 => format!("extern \"C\" {head}"),
            _ => head,
        };
        writeln!(self.text, "{kernel}").unwrap();
    }

    /// The text without the kernels that were skipped, which must be for their layout.
    fn without(&self, warnings: &str) -> String {
        let mut lines = Vec::from_iter(self.text.lines());
        for warning in warnings.lines().filter(|it| it.contains(": skipped the kernel")) {
            let reasons = ["Rust cannot express its layout", "libclang disagree about it"];
            assert!(reasons.iter().any(|it| warning.ends_with(it)), "{warning}");
            lines[judge::between(warning, ".cu:", ":").parse::<usize>().unwrap() - 1] = "";
        }
        lines.join("\n")
    }

    /// Rust that asserts the offsets that NVRTC gave the variables.
    fn offsets(&self, rust: &str, ptx: &str) -> String {
        let mut code = String::new();
        for (name, count) in
            self.structs.iter().filter(|it| rust.contains(&format!("struct {} ", it.0)))
        {
            for field in (0..*count).map(|index| format!("f{index}")) {
                let at = judge::between(ptx, &format!(" at_{name}_{field} = "), ";");
                writeln!(
                    code,
                    "const _: () = assert!(1 + std::mem::offset_of!({name}, {field}) == {at});"
                )
                .unwrap();
            }
        }
        code
    }
}
