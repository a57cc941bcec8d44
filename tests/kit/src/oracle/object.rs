//! Reads the variables, references and types of an ELF or COFF object.

use std::collections::{BTreeSet, HashMap};

use object::{BinaryFormat, Object as _, ObjectSection, ObjectSymbol, RelocationTarget};

use super::dwarf::Types;

pub struct Object {
    pub types: Types,
    /// By name: the section, which the symbol has to itself.
    symbols: HashMap<String, usize>,
    sections: HashMap<usize, Section>,
}

struct Section {
    bytes: Vec<u8>,
    references: Vec<Reference>,
}

enum Reference {
    Section(usize),
    External(String),
}

impl Object {
    pub fn read(bytes: &[u8]) -> Self {
        let file = object::File::parse(bytes).unwrap();
        let (mut sections, mut debug) = (HashMap::new(), HashMap::new());
        for section in file.sections() {
            let (name, mut bytes) = (section.name().unwrap(), section.data().unwrap().to_vec());
            bytes.resize(section.size() as usize, 0);
            let mut references = Vec::new();
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { continue };
                let symbol = file.symbol_by_index(index).unwrap();
                if !name.starts_with(".debug") {
                    let name = symbol.name().unwrap().trim_start_matches("__imp_");
                    references.push(match symbol.section_index() {
                        Some(index) => Reference::Section(index.0),
                        None => Reference::External(name.to_owned()),
                    });
                } else if file.format() == BinaryFormat::Elf && relocation.size() == 32 {
                    // ELF leaves offsets into other debug sections for the linker to fill in.
                    let value = (symbol.address() as i64 + relocation.addend()) as u32;
                    bytes[offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
                }
            }
            if name.starts_with(".debug") {
                debug.insert(name, bytes);
            } else {
                sections.insert(section.index().0, Section { bytes, references });
            }
        }
        let symbols = file
            .symbols()
            .filter_map(|it| Some((it.name().ok()?.to_owned(), it.section_index()?.0)))
            .collect();
        Self { types: Types::read(&debug), symbols, sections }
    }

    pub fn bytes(&self, variable: &str) -> &[u8] {
        &self.sections[&self.symbols[variable]].bytes
    }

    pub fn text(&self, variable: &str) -> &str {
        let text = std::ffi::CStr::from_bytes_until_nul(self.bytes(variable)).unwrap();
        text.to_str().unwrap()
    }

    /// The symbols that a linker must find for this function, through any inline functions.
    pub fn needs(&self, function: &str) -> BTreeSet<&str> {
        let (mut needed, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut waiting = vec![self.symbols[function]];
        while let Some(index) = waiting.pop() {
            for reference in &self.sections[&index].references {
                match reference {
                    Reference::External(name) => needed.extend([name.as_str()]),
                    Reference::Section(next) => waiting.extend(seen.insert(next).then_some(next)),
                }
            }
        }
        needed
    }
}
