//! Tells whether Rust passes a value in the same registers and stack slots as C does.
//!
//! Equal layouts are not enough. A small record travels by what it is made of, and Rust sees our
//! padding bytes, which C does not, and misses the unnamed bit-fields, which C sees. Where C
//! compilers disagree with one another, no binding is right for every library.

use std::collections::HashMap;
use std::ops::Range;

use crate::model::{Item, Record, Scalar, Scope, ScopedType, Target, Type};
use crate::rust::layout::{Layout, Slot};

/// Four `double`s, on Arm. Anything larger is passed in memory on every target.
const REGISTER_BYTES: u64 = 32;

/// What bears on how a record is passed, and is in neither its fields nor its layout.
#[derive(Debug, Default, PartialEq)]
pub struct PassingDetails {
    /// In bits from the record's start.
    pub unnamed_bits: Vec<Range<u64>>,
    /// Whether a member has an alignment attribute, as opposed to the record.
    pub aligns_a_member: bool,
    /// A `transparent_union` is passed as its first member.
    pub is_transparent: bool,
}

pub struct ByValueCheck<'a> {
    scope: Scope<'a>,
    passing_details: &'a HashMap<String, PassingDetails>,
    verdicts: HashMap<&'a str, bool>,
}

/// In the order in which they override one another in a register of x86-64.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RegisterClass {
    Float,
    Integer,
}

/// The bytes of a record, with all that is nested in it.
#[derive(Default)]
struct FlatRecord {
    named: Vec<(Range<u64>, RegisterClass)>,
    unnamed_bits: Vec<Range<u64>>,
    padding: Vec<Range<u64>>,
    has_empty_array: bool,
    /// A number that every compiler finds misaligned, and so passes the whole in memory.
    has_misaligned: bool,
    /// A record, or a later element of an array, that only some find so.
    may_be_misaligned: bool,
}

impl<'a> ByValueCheck<'a> {
    pub fn new(scope: Scope<'a>, passing_details: &'a HashMap<String, PassingDetails>) -> Self {
        Self { scope, passing_details, verdicts: HashMap::new() }
    }

    /// Why the item cannot be bound, if it or a callback written in it passes such a value.
    pub fn reason_to_skip(&mut self, item: &'a Item) -> Option<String> {
        let own = if let Item::Function(it) = item { Some(&it.signature) } else { None };
        let (mut signatures, mut types) = (Vec::from_iter(own), item.types());
        while let Some(ty) = types.pop() {
            match ty {
                Type::Pointer(_, inner) | Type::Array(inner, _) => types.push(inner),
                Type::Callback(signature) => {
                    signatures.push(signature);
                    types.extend(signature.types());
                }
                _ => {}
            }
        }
        let mut passed = signatures.iter().flat_map(|it| it.types().map(|ty| (ty, it.variadic)));
        passed.find_map(|(ty, variadic)| {
            let resolved = self.scope.of(ty).resolve();
            let reason_to_skip = match resolved.item()? {
                Item::Opaque { .. } => "which the headers never define",
                Item::Record(record) if !self.agrees(resolved, record, variadic) => {
                    "which Rust and a C compiler would pass in different ways"
                }
                _ => return None,
            };
            Some(format!("it passes `{ty}` by value, {reason_to_skip}"))
        })
    }

    fn agrees(&mut self, ty: ScopedType<'a>, record: &'a Record, variadic: bool) -> bool {
        let name = ty.name().unwrap_or_default();
        if let Some(known) = self.verdicts.get(name).filter(|_| !variadic) {
            return *known;
        }
        let (mut flat, passing_details) = (FlatRecord::default(), self.passing_details.get(name));
        self.flatten(ty, 0, true, &mut flat);
        // gcc leaves out an argument that is nothing but padding.
        let is_only_padding = record.size > 0 && flat.named.is_empty();
        let first =
            record.fields.first().filter(|_| passing_details.is_some_and(|it| it.is_transparent));
        let is_word = |ty: ScopedType| {
            !matches!(ty.item(), Some(Item::Record(_)))
                && !matches!(ty.ty, Type::Array(..))
                && record.size >= 4
        };
        let agrees = !is_only_padding
            && first.is_none_or(|first| is_word(ty.beside(&first.ty).resolve()))
            && match self.scope.target {
                _ if record.size == 0 => true,
                // Only gcc passes a record with a flexible array as it would without.
                _ if flat.has_empty_array && record.size <= REGISTER_BYTES => false,
                Target::LinuxX64 => record.size > 16 || flat.agree_on_x86_64(),
                Target::LinuxArm64 => self.agrees_on_arm(record, passing_details, &flat),
                // There a variadic function takes nothing in floating-point registers.
                Target::WindowsArm64 => {
                    !flat.are_floats() || flat.unnamed_bits.is_empty() && !variadic
                }
                Target::WindowsX64 => true,
            };
        self.verdicts.extend((!variadic).then_some((name, agrees)));
        agrees
    }

    /// Arm aligns an argument to 16 bytes if a member is, whatever the record itself asks for.
    fn agrees_on_arm(
        &self,
        record: &'a Record,
        passing_details: Option<&PassingDetails>,
        flat: &FlatRecord,
    ) -> bool {
        let by_attribute =
            record.align >= 16 && passing_details.is_some_and(|it| it.aligns_a_member);
        let mut extents = record.fields.iter().filter_map(|it| self.scope.of(&it.ty).extent());
        let by_type = record.align >= 16 && extents.any(|it| it.align >= 16);
        // Rust never aligns a record of floats so, and knows nothing of the attribute.
        if flat.are_floats() && (by_type || by_attribute || !flat.unnamed_bits.is_empty()) {
            return false;
        }
        record.size > 16 || by_type || !by_attribute
    }

    fn flatten(
        &self,
        ty: ScopedType<'a>,
        offset: u64,
        is_first: bool,
        flat: &mut FlatRecord,
    ) -> Option<()> {
        let (element, count) = ty.element()?;
        let extent = element.extent()?;
        flat.has_empty_array |= count == 0;
        // Beyond the registers, it only matters whether there is anything at all.
        let fitting = REGISTER_BYTES.saturating_sub(offset).checked_div(extent.size).unwrap_or(0);
        for index in 0..count.min(fitting.max(1)) {
            let (at, is_first) = (offset + index * extent.size, is_first && index == 0);
            let is_misaligned = at.checked_rem(extent.align)? != 0;
            flat.may_be_misaligned |= is_misaligned;
            if let Some(Item::Record(record)) = element.item() {
                self.flatten_record(element, record, at, is_first, flat);
            } else {
                let is_float = matches!(element.ty, Type::Scalar(Scalar::Float | Scalar::Double));
                flat.has_misaligned |= is_misaligned && is_first;
                flat.named.push((
                    at..at + extent.size,
                    if is_float { RegisterClass::Float } else { RegisterClass::Integer },
                ));
            }
        }
        Some(())
    }

    fn flatten_record(
        &self,
        ty: ScopedType<'a>,
        record: &'a Record,
        at: u64,
        is_first: bool,
        flat: &mut FlatRecord,
    ) -> Option<()> {
        for bits in self.passing_details.get(ty.name()?).into_iter().flat_map(|it| &it.unnamed_bits)
        {
            flat.unnamed_bits.push(
                at + bits.start / 8
                    ..at + bits.end.max(bits.start + 1).div_ceil(8).min(record.size.max(1)),
            );
        }
        for slot in Layout::of(record, ty.scope)?.slots {
            match slot {
                Slot::Field(field) => {
                    self.flatten(ty.beside(&field.ty), at + field.offset, is_first, flat)?;
                }
                Slot::Padding { offset, size } => {
                    flat.padding.push(at + offset..at + offset + size)
                }
                Slot::Bits { offset, size, .. } => {
                    flat.named.push((at + offset..at + offset + size, RegisterClass::Integer))
                }
            }
        }
        Some(())
    }
}

impl FlatRecord {
    /// Each eight bytes take a register of the class of what is in them.
    fn agree_on_x86_64(&self) -> bool {
        let classes = |integers: &[Range<u64>]| {
            [0, 8].map(|start| {
                let integers = integers.iter().map(|bytes| (bytes.clone(), RegisterClass::Integer));
                let all = self.named.iter().cloned().chain(integers);
                all.filter(|(bytes, _)| bytes.start < start + 8 && start < bytes.end)
                    .map(|it| it.1)
                    .max()
            })
        };
        // gcc counts unnamed bit-fields, and clang does not.
        let agree =
            [&self.padding, &self.unnamed_bits].iter().all(|it| classes(it) == classes(&[]));
        self.has_misaligned || agree && !self.may_be_misaligned
    }

    /// Whether it may be what Arm calls a homogeneous aggregate: up to four floats of one size.
    fn are_floats(&self) -> bool {
        let size = self.named.first().map_or(0, |(bytes, _)| bytes.end - bytes.start);
        self.named.iter().all(|(bytes, class)| {
            *class == RegisterClass::Float
                && bytes.end - bytes.start == size
                && bytes.end <= 4 * size
        })
    }
}
