//! Checks that Rust passes a struct or union by value in the same registers and stack slots as C
//! does.
//!
//! Equal layouts are not enough, because the types of a small record's members decide its
//! registers. Rust counts the padding fields that codegen adds, which C does not have, and knows
//! nothing of unnamed bit-fields, which C may count. Where C compilers disagree with one another,
//! no binding is right for every library.

use std::collections::HashMap;
use std::ops::Range;

use crate::model::{Item, Record, Scalar, Scope, ScopedType, Target, Type};
use crate::rust::layout::{Layout, Slot};

/// The largest record that any target passes in registers: four `double`s, on Arm.
const REGISTER_BYTES: u64 = 32;

/// Attributes and unnamed bit-fields, which affect how a record is passed by value but do not show
/// in its fields and layout.
#[derive(Default, PartialEq)]
pub struct PassingDetails {
    /// The unnamed bit-fields, in bits from the record's start.
    pub unnamed_bits: Vec<Range<u64>>,
    /// Whether a member has an alignment attribute, as opposed to the record.
    pub aligns_a_member: bool,
    /// A `transparent_union` is passed as its first member.
    pub is_transparent: bool,
}

pub struct ByValueCheck<'a> {
    scope: Scope<'a>,
    passing: &'a HashMap<String, PassingDetails>,
    verdicts: HashMap<&'a str, bool>,
}

/// The register classes of the x86-64 ABI. Where both occur in one register, the later variant
/// wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RegisterClass {
    Float,
    Integer,
}

/// The byte ranges of a record's members, with nested records and arrays flattened.
#[derive(Default)]
struct FlatRecord {
    named: Vec<(Range<u64>, RegisterClass)>,
    unnamed_bits: Vec<Range<u64>>,
    padding: Vec<Range<u64>>,
    has_empty_array: bool,
    /// Whether the record has a scalar that every compiler treats as misaligned, so that all pass
    /// the record in memory.
    has_misaligned: bool,
    /// Whether a nested record, or an array element after the first, is misaligned, which only some
    /// compilers take into account.
    may_be_misaligned: bool,
}

impl<'a> ByValueCheck<'a> {
    pub fn new(scope: Scope<'a>, passing: &'a HashMap<String, PassingDetails>) -> Self {
        Self { scope, passing, verdicts: HashMap::new() }
    }

    /// The reason to skip the item, if it or a callback in it passes a value that Rust cannot pass
    /// as C does.
    pub fn reason_to_skip(&mut self, item: &'a Item) -> Option<String> {
        let own =
            if let Item::Function(function) = item { Some(&function.signature) } else { None };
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
        let mut passed =
            signatures.iter().flat_map(|call| call.types().map(|ty| (ty, call.variadic)));
        passed.find_map(|(ty, variadic)| {
            let resolved = self.scope.of(ty).resolve();
            let why = match resolved.item()? {
                Item::Opaque { .. } => "which the headers never define",
                Item::Record(record) if !self.agrees(resolved, record, variadic) => {
                    "which Rust and a C compiler would pass in different ways"
                }
                _ => return None,
            };
            Some(format!("it passes `{ty}` by value, {why}"))
        })
    }

    fn agrees(&mut self, ty: ScopedType<'a>, record: &'a Record, variadic: bool) -> bool {
        let name = ty.name().unwrap_or_default();
        if let Some(known) = self.verdicts.get(name).filter(|_| !variadic) {
            return *known;
        }
        let (mut flat, passing) = (FlatRecord::default(), self.passing.get(name));
        self.flatten(ty, 0, true, &mut flat);
        // gcc does not pass an argument that is nothing but padding.
        let is_only_padding = record.size > 0 && flat.named.is_empty();
        let is_transparent = passing.is_some_and(|passing| passing.is_transparent);
        let first = record.fields.first().filter(|_| is_transparent);
        let is_word = |ty: ScopedType| {
            !matches!(ty.item(), Some(Item::Record(_)))
                && !matches!(ty.ty, Type::Array(..))
                && record.size >= 4
        };
        let agrees = !is_only_padding
            && first.is_none_or(|first| is_word(ty.beside(&first.ty).resolve()))
            && match self.scope.target {
                _ if record.size == 0 => true,
                // gcc ignores a flexible array member when it passes a record, and other compilers
                // do not.
                _ if flat.has_empty_array && record.size <= REGISTER_BYTES => false,
                Target::LinuxX64 => record.size > 16 || flat.agree_on_x86_64(),
                Target::LinuxArm64 => self.agrees_on_arm(record, passing, &flat),
                // On Windows on Arm, a variadic function takes no argument in floating-point
                // registers.
                Target::WindowsArm64 => {
                    !flat.are_floats() || flat.unnamed_bits.is_empty() && !variadic
                }
                Target::WindowsX64 => true,
            };
        self.verdicts.extend((!variadic).then_some((name, agrees)));
        agrees
    }

    /// Arm aligns an argument to 16 bytes if one of its members is so aligned, whatever the
    /// record's own alignment is.
    fn agrees_on_arm(
        &self,
        record: &'a Record,
        passing: Option<&PassingDetails>,
        flat: &FlatRecord,
    ) -> bool {
        let by_attribute =
            record.align >= 16 && passing.is_some_and(|details| details.aligns_a_member);
        let mut extents =
            record.fields.iter().filter_map(|field| self.scope.of(&field.ty).extent());
        let by_type = record.align >= 16 && extents.any(|extent| extent.align >= 16);
        // Rust never aligns an argument that is a record of floats to 16 bytes, and does not see a
        // member's alignment attribute.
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
        // Past `REGISTER_BYTES`, one element is enough to show that the record is not empty.
        let fitting = REGISTER_BYTES.saturating_sub(offset).checked_div(extent.size).unwrap_or(0);
        for index in 0..count.min(fitting.max(1)) {
            let (at, is_first) = (offset + index * extent.size, is_first && index == 0);
            let is_misaligned = at.checked_rem(extent.align)? != 0;
            flat.may_be_misaligned |= is_misaligned;
            if let Some(Item::Record(_)) = element.item() {
                self.flatten_record(element, at, is_first, flat);
            } else {
                let is_float = matches!(element.ty, Type::Scalar(Scalar::Float | Scalar::Double));
                flat.has_misaligned |= is_misaligned && is_first;
                let class = if is_float { RegisterClass::Float } else { RegisterClass::Integer };
                flat.named.push((at..at + extent.size, class));
            }
        }
        Some(())
    }

    fn flatten_record(
        &self,
        ty: ScopedType<'a>,
        at: u64,
        is_first: bool,
        flat: &mut FlatRecord,
    ) -> Option<()> {
        let Item::Record(record) = ty.item()? else { return None };
        for bits in self.passing.get(ty.name()?).iter().flat_map(|passing| &passing.unnamed_bits) {
            let end = bits.end.max(bits.start + 1).div_ceil(8).min(record.size.max(1));
            flat.unnamed_bits.push(at + bits.start / 8..at + end);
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
    /// On x86-64, each group of eight bytes goes in a register of the class of its contents.
    fn agree_on_x86_64(&self) -> bool {
        let classes = |integers: &[Range<u64>]| {
            [0, 8].map(|start| {
                let integers = integers.iter().map(|bytes| (bytes.clone(), RegisterClass::Integer));
                let all = self.named.iter().cloned().chain(integers);
                all.filter(|(bytes, _)| bytes.start < start + 8 && start < bytes.end)
                    .map(|(_, class)| class)
                    .max()
            })
        };
        // gcc counts unnamed bit-fields, and clang does not.
        let named = classes(&[]);
        let agree = classes(&self.padding) == named && classes(&self.unnamed_bits) == named;
        self.has_misaligned || agree && !self.may_be_misaligned
    }

    /// Whether the record may be what Arm calls a homogeneous floating-point aggregate: up to four
    /// floats of one size.
    fn are_floats(&self) -> bool {
        let size = self.named.first().map_or(0, |(bytes, _)| bytes.end - bytes.start);
        self.named.iter().all(|(bytes, class)| {
            *class == RegisterClass::Float
                && bytes.end - bytes.start == size
                && bytes.end <= 4 * size
        })
    }
}
