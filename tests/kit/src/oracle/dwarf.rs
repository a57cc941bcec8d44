//! Reads from a C compiler's debug information how it laid out every type.

use std::collections::{BTreeMap, HashMap};

use gimli::{AttributeValue, EndianSlice, LittleEndian};

/// A type's place in the debug information.
pub type Id = usize;
pub const VOID: Id = 0;

#[derive(Debug)]
pub enum Node {
    Void,
    Number {
        kind: Number,
        size: u64,
    },
    Pointer(Id),
    Const(Id),
    /// A typedef, or without a name a qualifier that Rust has no word for.
    Alias(Option<String>, Id),
    /// The outermost length comes first.
    Array(Id, Vec<u64>),
    Function {
        returns: Id,
        params: Vec<Id>,
        variadic: bool,
    },
    /// A struct or union. It has no size if it is never defined.
    Record {
        tag: Option<String>,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        tag: Option<String>,
        size: u64,
        integer: Id,
        values: Vec<(String, i128)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Debug)]
pub struct Member {
    pub name: Option<String>,
    pub ty: Id,
    pub bit_offset: u64,
    /// Of a bit-field.
    pub width: Option<u64>,
}

pub struct Types {
    pub nodes: BTreeMap<Id, Node>,
    pub variables: HashMap<String, Id>,
}

impl std::ops::Index<Id> for Types {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[&id]
    }
}

impl Types {
    pub fn read(sections: &HashMap<&str, Vec<u8>>) -> Self {
        let load = |id: gimli::SectionId| {
            let bytes = sections.get(id.name()).map_or(&[][..], Vec::as_slice);
            Ok::<_, gimli::Error>(EndianSlice::new(bytes, LittleEndian))
        };
        let dwarf = gimli::Dwarf::load(load).unwrap();
        let unit = dwarf.unit(dwarf.units().next().unwrap().unwrap()).unwrap();
        let mut types = Self { nodes: [(VOID, Node::Void)].into(), variables: HashMap::new() };
        let (mut entries, mut parents, mut in_function) = (unit.entries(), Vec::new(), false);
        while let Some(entry) = entries.next_dfs().unwrap() {
            parents.truncate(entry.depth() as usize);
            if entry.depth() == 1 {
                in_function = entry.tag() == gimli::DW_TAG_subprogram;
            }
            let name = entry.attr_value(gimli::DW_AT_name).filter(|_| !in_function);
            let name =
                name.map(|it| dwarf.attr_string(&unit, it).unwrap().to_string_lossy().into());
            types.add(entry, name, parents.last().copied().unwrap_or(VOID));
            parents.push(entry.offset().0);
        }
        types
    }

    fn add(
        &mut self,
        entry: &gimli::DebuggingInformationEntry<EndianSlice<LittleEndian>>,
        name: Option<String>,
        parent: Id,
    ) {
        let number = |attribute| entry.attr(attribute).and_then(|it| it.udata_value());
        let size = number(gimli::DW_AT_byte_size);
        let ty = match entry.attr_value(gimli::DW_AT_type) {
            Some(AttributeValue::UnitRef(offset)) => offset.0,
            _ => VOID,
        };
        let node = match (entry.tag(), self.nodes.get_mut(&parent)) {
            (gimli::DW_TAG_member, Some(Node::Record { members, .. })) => {
                let bytes = number(gimli::DW_AT_data_member_location).unwrap_or(0);
                let bit_offset = number(gimli::DW_AT_data_bit_offset).unwrap_or(8 * bytes);
                let width = number(gimli::DW_AT_bit_size);
                // The older form counts down from the high end of a storage unit.
                let down =
                    entry.attr(gimli::DW_AT_bit_offset).map(|it| constant(it.value()) as i64);
                let up = down.map(|down| (8 * size.unwrap() - width.unwrap()) as i64 - down);
                let bit_offset = bit_offset.wrapping_add_signed(up.unwrap_or(0));
                return members.push(Member { name, ty, bit_offset, width });
            }
            (gimli::DW_TAG_enumerator, Some(Node::Enum { values, .. })) => {
                let value = constant(entry.attr_value(gimli::DW_AT_const_value).unwrap());
                return values.extend(name.map(|name| (name, value)));
            }
            (gimli::DW_TAG_subrange_type, Some(Node::Array(_, lengths))) => {
                let counted = number(gimli::DW_AT_upper_bound).map(|last| last.wrapping_add(1));
                return lengths.push(number(gimli::DW_AT_count).or(counted).unwrap_or(0));
            }
            (gimli::DW_TAG_formal_parameter, Some(Node::Function { params, .. })) => {
                return params.push(ty);
            }
            // With no parameter before it, this stands for the `()` of an old-style declaration.
            (
                gimli::DW_TAG_unspecified_parameters,
                Some(Node::Function { params, variadic, .. }),
            ) => {
                return *variadic = !params.is_empty();
            }
            (gimli::DW_TAG_variable, _) => return self.variables.extend(name.map(|it| (it, ty))),
            (gimli::DW_TAG_base_type, _) => {
                let kind = match gimli::DwAte(number(gimli::DW_AT_encoding).unwrap() as u8) {
                    gimli::DW_ATE_boolean => Number::Bool,
                    gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Number::Signed,
                    gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char => Number::Unsigned,
                    _ => Number::Float,
                };
                Node::Number { kind, size: size.unwrap() }
            }
            (gimli::DW_TAG_pointer_type, _) => Node::Pointer(ty),
            (gimli::DW_TAG_const_type, _) => Node::Const(ty),
            (
                gimli::DW_TAG_typedef | gimli::DW_TAG_volatile_type | gimli::DW_TAG_restrict_type,
                _,
            ) => Node::Alias(name, ty),
            (gimli::DW_TAG_array_type, _) => Node::Array(ty, Vec::new()),
            (gimli::DW_TAG_subroutine_type, _) => {
                Node::Function { returns: ty, params: Vec::new(), variadic: false }
            }
            (gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type, _) => {
                let is_union = entry.tag() == gimli::DW_TAG_union_type;
                Node::Record { tag: name, is_union, size, members: Vec::new() }
            }
            (gimli::DW_TAG_enumeration_type, _) => {
                Node::Enum { tag: name, size: size.unwrap_or(4), integer: ty, values: Vec::new() }
            }
            _ => return,
        };
        self.nodes.insert(entry.offset().0, node);
    }

    /// The type without typedefs and qualifiers.
    pub fn bare(&self, id: Id) -> Id {
        match self[id] {
            Node::Alias(_, to) | Node::Const(to) => self.bare(to),
            _ => id,
        }
    }

    pub fn is_const(&self, id: Id) -> bool {
        match self[id] {
            Node::Const(_) => true,
            Node::Alias(_, to) | Node::Array(to, _) => self.is_const(to),
            _ => false,
        }
    }

    /// What a variable of pointer type points to.
    pub fn pointee(&self, variable: &str) -> Id {
        match self[self.variables[variable]] {
            Node::Pointer(to) => to,
            _ => panic!("{variable} is not a pointer"),
        }
    }

    /// Each typedef's name, its own place, and the type that it names.
    pub fn typedefs(&self) -> impl Iterator<Item = (&str, Id, Id)> {
        self.nodes.iter().filter_map(|(id, node)| match node {
            Node::Alias(Some(name), to) => Some((name.as_str(), *id, *to)),
            _ => None,
        })
    }
}

/// Both compilers write a negative number in the signed form only.
fn constant(value: AttributeValue<EndianSlice<LittleEndian>>) -> i128 {
    match value {
        AttributeValue::Sdata(signed) => signed.into(),
        other => other.udata_value().unwrap().into(),
    }
}
