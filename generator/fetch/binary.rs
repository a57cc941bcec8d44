//! Reads the exports and imports of a 64-bit ELF or PE shared library, without loading it.

use std::collections::BTreeSet;
use std::fs::File;

use object::elf::DT_SONAME;
use object::{Object, ReadCache};

use crate::model::Os;

#[derive(Clone)]
pub struct Binary {
    /// The path inside the wheel or the installation folder, with `/` as the separator.
    pub path: String,
    pub os: Os,
    /// On Linux, the name that programs record when they link this library.
    pub soname: Option<String>,
    pub exports: BTreeSet<String>,
    /// The shared libraries that this one links.
    pub imports: Vec<String>,
}

impl Binary {
    /// Whether the file name is that of a C shared library. Python extension modules do not match.
    pub(super) fn is_library_name(name: &str) -> bool {
        let is_so = name.starts_with("lib") && (name.ends_with(".so") || name.contains(".so."));
        is_so || name.to_ascii_lowercase().ends_with(".dll")
    }

    /// Returns `None` if the file is damaged, or is not a 64-bit ELF or PE file.
    pub(super) fn read(path: String, file: &File) -> Option<Self> {
        let data = ReadCache::new(file);
        let file = object::File::parse(&data).ok()?;
        let (os, soname) = match &file {
            object::File::Elf64(elf) => {
                let table = elf.elf_dynamic_table().ok()?;
                let entry = table.iter().find(|entry| entry.tag == DT_SONAME);
                (Os::Linux, entry.and_then(|entry| printable(table.string(entry).ok()?)))
            }
            object::File::Pe64(_) => (Os::Windows, None),
            _ => return None,
        };
        let exports =
            file.exports().ok()?.flatten().filter_map(|export| printable(export.name().name()?));
        let imports =
            file.import_libraries().ok()?.flatten().filter_map(|import| printable(import.name()));
        Some(Self { path, os, soname, exports: exports.collect(), imports: imports.collect() })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The name by which other binaries link this library: its soname, or else its file name.
    pub fn linked_name(&self) -> &str {
        self.soname.as_deref().unwrap_or(self.name())
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// Returns the name only if it is printable ASCII, since it may end up in messages.
fn printable(name: &[u8]) -> Option<String> {
    let is_plain = !name.is_empty() && name.iter().all(u8::is_ascii_graphic);
    is_plain.then(|| String::from_utf8_lossy(name).into())
}
