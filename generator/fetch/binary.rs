//! Reads what a shared library exports and imports, from a 64-bit ELF or PE file, without loading it.

use std::collections::BTreeSet;
use std::fs::File;

use object::elf::DT_SONAME;
use object::{Object, ReadCache};

use crate::model::Os;

#[derive(Clone, Debug)]
pub struct Binary {
    /// In its wheel or under its folder, with `/` between the parts.
    pub path: String,
    pub os: Os,
    /// The name that programs which link it ask for, on Linux.
    pub soname: Option<String>,
    pub exports: BTreeSet<String>,
    /// The files that the system loads with it.
    pub imports: Vec<String>,
}

impl Binary {
    /// Whether a file of this name may be a C library. A Python module is none.
    pub(super) fn is_named_so(name: &str) -> bool {
        let is_so = name.starts_with("lib") && (name.ends_with(".so") || name.contains(".so."));
        is_so || name.to_ascii_lowercase().ends_with(".dll")
    }

    /// `None` for a file of any other kind, or a damaged one.
    pub(super) fn read(path: String, file: &File) -> Option<Self> {
        let data = ReadCache::new(file);
        let file = object::File::parse(&data).ok()?;
        let (os, soname) = match &file {
            object::File::Elf64(elf) => {
                let table = elf.elf_dynamic_table().ok()?;
                let entry = table.iter().find(|it| it.tag == DT_SONAME);
                (Os::Linux, entry.and_then(|it| text(table.string(it).ok()?)))
            }
            object::File::Pe64(_) => (Os::Windows, None),
            _ => return None,
        };
        let exports = file.exports().ok()?.flatten().filter_map(|it| text(it.name().name()?));
        let imports = file.import_libraries().ok()?.flatten().filter_map(|it| text(it.name()));
        Some(Self { path, os, soname, exports: exports.collect(), imports: imports.collect() })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The name under which other files import it.
    pub fn linked_name(&self) -> &str {
        self.soname.as_deref().unwrap_or(self.name())
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// A name, if it is fit to print.
fn text(name: &[u8]) -> Option<String> {
    let is_plain = !name.is_empty() && name.iter().all(u8::is_ascii_graphic);
    is_plain.then(|| String::from_utf8_lossy(name).into())
}
