//! Names and decorations, which are noted by id and read when what they describe is.

use polyshade_base::Name;
use polyshade_ir::{Attributes, BuiltIn, Flags, Qualifiers};
use spirv::{Decoration, FPFastMathMode, FPRoundingMode, Op as Spv};

use super::{Id, Reader, Result, fault, malformed, out_of_bounds};
use crate::spelling::{INTERFACE, INTERPOLATION, MEMORY};

/// What the module says of each id.
pub struct Annotations<'w> {
    /// For each id, one more than the index of its last note, or zero.
    last: Vec<u32>,
    notes: Vec<Note<'w>>,
    /// For each id, the flags of the instruction that defines it.
    flags: Vec<u8>,
    /// Each buffer that has a counter, and that counter.
    pub counters: Vec<(Id, Id)>,
    /// The constant that sets the size of every workgroup.
    pub workgroup_size: Option<Id>,
}

/// One decoration, or with none, a name.
#[derive(Clone, Copy)]
pub struct Note<'w> {
    pub member: Option<u32>,
    pub decoration: Option<Decoration>,
    pub operands: &'w [u32],
    previous: u32,
}

impl<'w> Annotations<'w> {
    pub fn new(bound: usize) -> Self {
        Self {
            last: vec![0; bound],
            notes: Vec::with_capacity(64),
            flags: vec![0; bound],
            counters: Vec::new(),
            workgroup_size: None,
        }
    }

    /// The notes on `id`, the last first.
    #[inline]
    pub fn of(&self, id: Id) -> impl Iterator<Item = Note<'w>> {
        let note = |link: u32| self.notes.get((link as usize).wrapping_sub(1)).copied();
        std::iter::successors(self.last.get(id as usize).and_then(|&link| note(link)), move |later| {
            note(later.previous)
        })
    }

    /// The first operand of `decoration` on `id` itself, or zero if it has none.
    pub fn find(&self, id: Id, decoration: Decoration) -> Option<u32> {
        let note = self.of(id).find(|note| note.member.is_none() && note.decoration == Some(decoration))?;
        Some(note.operands.first().copied().unwrap_or(0))
    }

    #[inline]
    pub fn flags(&self, id: Id) -> Flags {
        Flags::from_bits_retain(self.flags.get(id as usize).copied().unwrap_or(0))
    }

    #[inline(always)]
    pub fn is_named(&self, id: Id) -> bool {
        self.of(id).any(|note| note.decoration.is_none() && note.operands.first().is_some_and(|word| word & 0xff != 0))
    }

    fn add(&mut self, id: Id, member: Option<u32>, decoration: Option<Decoration>, operands: &'w [u32]) -> Result {
        let last = self.last.get_mut(id as usize).ok_or_else(|| out_of_bounds(id))?;
        self.notes.push(Note { member, decoration, operands, previous: *last });
        *last = self.notes.len() as u32;
        let flag = match (decoration.filter(|_| member.is_none()), operands) {
            (Some(Decoration::RelaxedPrecision), _) => Flags::RELAXED,
            (Some(Decoration::NoContraction), _) => Flags::PRECISE,
            (Some(Decoration::NonUniform), _) => Flags::NON_UNIFORM,
            (Some(Decoration::FPFastMathMode), &[mode]) if mode & FPFastMathMode::ALLOW_CONTRACT.bits() == 0 => {
                Flags::PRECISE
            }
            (Some(Decoration::FPRoundingMode), &[mode]) if mode != FPRoundingMode::RTE as u32 => {
                return Err(fault("asks for a rounding mode, and only rounding to even is supported"));
            }
            (Some(Decoration::CounterBuffer), &[counter]) => {
                self.counters.push((id, counter));
                Flags::empty()
            }
            (Some(Decoration::BuiltIn), &[built_in]) if built_in == BuiltIn::WorkgroupSize as u32 => {
                self.workgroup_size = Some(id);
                Flags::empty()
            }
            _ => Flags::empty(),
        };
        self.flags[id as usize] |= flag.bits();
        Ok(())
    }
}

fn decoration(number: u32) -> Result<Option<Decoration>> {
    Decoration::from_u32(number).map(Some).ok_or_else(|| fault(format!("names the unknown decoration {number}")))
}

impl<'w> Reader<'w, '_> {
    pub(super) fn annotate(&mut self, op: Spv, operands: &'w [u32]) -> Result {
        match (op, operands) {
            (Spv::Name, &[id, ref text @ ..]) => self.annotations.add(id, None, None, text),
            (Spv::MemberName, &[id, member, ref text @ ..]) => self.annotations.add(id, Some(member), None, text),
            (Spv::Decorate | Spv::DecorateId | Spv::DecorateString, &[id, number, ref rest @ ..]) => {
                self.annotations.add(id, None, decoration(number)?, rest)
            }
            (Spv::MemberDecorate | Spv::MemberDecorateString, &[id, member, number, ref rest @ ..]) => {
                self.annotations.add(id, Some(member), decoration(number)?, rest)
            }
            (Spv::GroupDecorate | Spv::GroupMemberDecorate, &[group, ref targets @ ..]) => {
                let notes: Vec<_> = self.annotations.of(group).filter(|note| note.decoration.is_some()).collect();
                self.spend(notes.len() * (1 + targets.len()))?;
                for target in targets.chunks_exact(if op == Spv::GroupDecorate { 1 } else { 2 }) {
                    for note in &notes {
                        self.annotations.add(target[0], target.get(1).copied(), note.decoration, note.operands)?;
                    }
                }
                Ok(())
            }
            _ => Err(malformed()),
        }
    }

    /// The literal string that `words` start with.
    pub(super) fn text(&mut self, words: &[u32]) -> Result<Name> {
        self.text_until(words, |byte| byte == 0)
    }

    fn text_until(&mut self, words: &[u32], ends: impl Fn(u8) -> bool) -> Result<Name> {
        self.bytes.clear();
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        let bytes = &self.bytes
            [..self.bytes.iter().position(|&byte| ends(byte)).ok_or_else(|| fault("has a string with no end"))?];
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        Ok(self.builder.module.names.intern(&text))
    }

    /// The name in these operands. glslang follows that of a function with the types of its parameters.
    pub(super) fn name_in(&mut self, words: &[u32]) -> Name {
        let words = &words[..words.len().min(polyshade_base::limits::NAME_BYTES / 4)];
        self.text_until(words, |byte| byte == 0 || byte == b'(').unwrap_or(self.no_name)
    }

    /// The name of `id`, which may be empty.
    #[inline(always)]
    pub(super) fn name(&mut self, id: Id) -> Name {
        let note = self.annotations.of(id).find(|note| note.decoration.is_none() && note.member.is_none());
        note.map_or(self.no_name, |note| self.name_in(note.operands))
    }

    /// Adds to `attributes` what a decoration of a variable or a member says.
    pub(super) fn apply(&mut self, note: Note, attributes: &mut Attributes) -> Result {
        use Decoration::*;
        let (Some(decoration), number) = (note.decoration, note.operands.first().copied()) else { return Ok(()) };
        match decoration {
            BuiltIn => {
                let built_in = number.and_then(polyshade_ir::BuiltIn::from_u32);
                attributes.built_in = Some(built_in.ok_or_else(|| fault("is an unknown built-in value"))?);
            }
            Location => attributes.location = number,
            Component => attributes.component = number,
            Index => attributes.blend_source = number,
            InputAttachmentIndex => attributes.input_attachment = number,
            UserSemantic => attributes.semantic = Some(self.text(note.operands)?),
            // These are read elsewhere, or the writer infers them, or they only describe the source.
            Offset | RowMajor | ColMajor | MatrixStride | Binding | DescriptorSet | CounterBuffer | UserTypeGOOGLE => {}
            AliasedPointer | RestrictPointer | NonUniform | NoContraction | Uniform | UniformId | LinkageAttributes => {
            }
            _ => match INTERPOLATION.iter().chain(&INTERFACE).chain(&MEMORY).find(|row| row.1 == decoration) {
                Some((qualifiers, _)) => {
                    attributes.qualifiers |= qualifiers.iter().next().unwrap_or(Qualifiers::empty())
                }
                None => attributes.decorations.push((decoration, note.operands.to_vec())),
            },
        }
        Ok(())
    }
}
