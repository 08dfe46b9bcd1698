//! Types as they are written, and what is known of each.

use polyshade_base::{HashMap, Name, Order, Span, limits};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Attributes, Length, Member, Qualifiers, Scalar, Struct, Type, TypeKind, Value};

use super::{Lowerer, Symbol};
use crate::syntax::{Field, TypeSyntax};
use crate::words::{Keywords, Word};

bitflags::bitflags! {
    /// What a type is or holds, at any depth.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        const OPAQUE = 1;
        /// An array whose length is not known yet, or only at run time.
        const UNSIZED = 1 << 1;
        const BOOL = 1 << 2;
        /// What cannot be interpolated.
        const DISCRETE = 1 << 3;
        /// An array whose length is a specialization constant.
        const SPECIALIZED = 1 << 4;
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    contents: Contents,
    depth: u32,
    members: u32,
    bytes: u64,
}

#[derive(Default)]
pub struct Types {
    structs: HashMap<Type, Facts>,
    /// The position of each member of the structs that are too long to search.
    positions: HashMap<(Type, Name), u32>,
    /// The arrays whose length follows from their use. Their types hold the index here as a literal.
    pub implicit: Vec<Implicit>,
}

#[derive(Clone, Copy)]
pub struct Implicit {
    /// One more than the greatest constant index so far.
    pub used: u32,
    pub source: Sizing,
}

/// What will give an array its length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizing {
    /// The constant indices that it is used with.
    Use,
    /// One element, as for a buffer's member that states no size and has others after it.
    Single,
    Redeclared(u32),
    InputVertices,
    OutputVertices,
    Primitives,
}

const SEARCHED_MEMBERS: usize = 32;

impl Lowerer<'_> {
    /// The type that `expr` names. An array with no size has a runtime length.
    pub(super) fn ty(&mut self, expr: ExprId) -> Outcome<Type> {
        match self.ast[expr] {
            Expr::Name(name) => match (self.words.of(name), self.scopes.find(name)) {
                (Word::Type(kind), _) => Ok(self.builder.module.types.intern(kind)),
                (Word::Attachment(scalar), _) => Ok(self.attachment_type(scalar)),
                (_, Some(&Symbol::Type(ty))) => Ok(ty),
                _ => Err(self.unknown(name, self.span(expr), "a type")),
            },
            Expr::Index(..) | Expr::Unsized(_) => {
                let element = self.ty(self.element_of(expr))?;
                self.with_sizes(element, Some(expr))
            }
            Expr::Instance(_, arguments) => self.cooperative_type(arguments, self.span(expr)),
            Expr::Type(index) => match self.syntax.types[index as usize] {
                TypeSyntax::Struct(name, fields) => self.structure(name, fields, self.span(expr)),
                TypeSyntax::Intrinsic(intrinsic) => self.intrinsic_type(intrinsic),
            },
            _ => bail!(self.span(expr), "expected a type"),
        }
    }

    /// Whether `expr` is a type, and not a value.
    pub(super) fn is_type(&self, expr: ExprId) -> bool {
        match self.ast[self.element_of(expr)] {
            Expr::Name(name) => {
                matches!(self.words.of(name), Word::Type(_)) || matches!(self.scopes.find(name), Some(Symbol::Type(_)))
            }
            other => matches!(other, Expr::Instance(..) | Expr::Type(_)),
        }
    }

    fn element_of(&self, mut expr: ExprId) -> ExprId {
        while let Expr::Index(base, _) | Expr::Unsized(base) = self.ast[expr] {
            expr = base;
        }
        expr
    }

    /// `ty` in the arrays that the brackets of `sizes` give. The last pair is the innermost.
    #[inline]
    pub(super) fn with_sizes(&mut self, mut ty: Type, mut sizes: Option<ExprId>) -> Outcome<Type> {
        while let Some(expr) = sizes {
            let length;
            (sizes, length) = match self.ast[expr] {
                Expr::Index(outer, size) => (Some(outer), self.length(size)?),
                Expr::Unsized(outer) => (Some(outer), Length::Runtime),
                _ => break,
            };
            ty = self.array_type(ty, length, self.span(expr))?;
        }
        Ok(ty)
    }

    pub(super) fn array_type(&mut self, element: Type, length: Length, span: Span) -> Outcome<Type> {
        if element == Type::VOID {
            bail!(span, "there are no arrays of `void`");
        }
        let ty = self.builder.module.types.intern(TypeKind::Array(element, length));
        self.check_nesting(self.facts(ty), span).map(|()| ty)
    }

    fn length(&mut self, size: ExprId) -> Outcome<Length> {
        let value = self.early_integer(size, "an array's size")?;
        match (self.default_of(value), value.is_deferred()) {
            // Pipelines often give a size that its default does not have.
            (_, true) => Ok(Length::Deferred(value)),
            (Some(count @ 1..=0x7fff_ffff), _) => Ok(Length::Fixed(count as u32)),
            _ => bail!(self.span(size), "an array's size must be positive, and below 2^31"),
        }
    }

    /// The array `ty` with another length.
    pub(super) fn resized(&mut self, ty: Type, length: Length) -> Type {
        let element = self.builder.module.types.part(ty, 0).expect("the type is an array");
        self.builder.module.types.intern(TypeKind::Array(element, length))
    }

    /// A length that `source` decides, perhaps only later.
    pub(super) fn implicit_length(&mut self, source: Sizing) -> Length {
        if let Some(known) = self.shader.length_for(source).filter(|_| source != Sizing::Single) {
            return Length::Fixed(known);
        }
        self.types.implicit.push(Implicit { used: 0, source });
        Length::Deferred(Value::literal(self.types.implicit.len() as u32 - 1))
    }

    /// The index in [`Types::implicit`] that `length` stands for.
    pub(super) fn as_implicit(length: Length) -> Option<usize> {
        match length {
            Length::Deferred(value) if !value.is_deferred() => Some(value.payload()),
            _ => None,
        }
    }

    /// How many elements an array has, if its specialization constants keep their defaults.
    pub(super) fn default_length(&self, length: Length) -> Option<u32> {
        match (length, Self::as_implicit(length)) {
            (_, Some(implicit)) => self.shader.length_for(self.types.implicit[implicit].source),
            (Length::Fixed(count), _) => Some(count),
            (Length::Deferred(value), _) => self.default_of(value).map(|count| count.clamp(1, 0x7fff_ffff) as u32),
            (Length::Runtime, _) => None,
        }
    }

    fn structure(&mut self, name: Option<Name>, fields: List<Field>, span: Span) -> Outcome<Type> {
        let made = self.members(fields, |this, field, ty| {
            if !(field.qualifiers.keywords - Keywords::PRECISION - Keywords::PRECISE).is_empty()
                || !field.qualifiers.layout.is_empty()
            {
                bail!(field.qualifiers.span, "a struct's member takes only a precision");
            }
            if this.contents(ty).contains(Contents::UNSIZED) {
                bail!(field.declarator.span, "an array in a struct needs a size");
            }
            Ok((ty, Attributes::default()))
        });
        let shown = name.unwrap_or_else(|| self.builder.module.names.intern("Anonymous"));
        let made = made.and_then(|members| self.add_struct(Struct { name: shown, members, is_block: false, span }));
        if let Some(name) = name {
            self.bind(name, span, made.as_ref().map_or(Symbol::Failed, |&ty| Symbol::Type(ty)))?;
        }
        made
    }

    /// The members of a struct or a block. `refine` checks each, and gives its final type and its attributes.
    pub(super) fn members(
        &mut self,
        fields: List<Field>,
        mut refine: impl FnMut(&mut Self, &Field, Type) -> Outcome<(Type, Attributes)>,
    ) -> Outcome<Vec<Member>> {
        let fields = fields.of(&self.syntax.fields);
        let mut names: smallvec::SmallVec<[_; 16]> =
            fields.iter().map(|field| (field.declarator.name, field.declarator.span)).collect();
        names.order();
        if let Some(pair) = names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!(pair[1].1, "there is already a member of this name");
        }
        let mut members = Vec::with_capacity(fields.len());
        for field in fields {
            let element = self.ty(field.ty)?;
            let ty = self.with_sizes(element, field.declarator.sizes)?;
            if ty == Type::VOID {
                bail!(field.declarator.span, "a member cannot be `void`");
            }
            let (ty, mut attributes) = refine(self, field, ty)?;
            let name = field.declarator.name.expect("members have names");
            attributes.qualifiers.set(Qualifiers::RELAXED, self.marks_for(field.qualifiers.keywords, ty).is_relaxed());
            if field.qualifiers.keywords.contains(Keywords::PRECISE) {
                self.precise.get_or_insert_default().push(name);
            }
            members.push(Member {
                name,
                ty,
                attributes: (attributes != Attributes::default()).then(|| Box::new(attributes)),
            });
        }
        Ok(members)
    }

    pub(super) fn add_struct(&mut self, declaration: Struct) -> Outcome<Type> {
        let ty = self.builder.module.types.add_struct(declaration);
        self.complete_struct(ty).map(|()| ty)
    }

    /// Notes what is known of the struct `ty`, now that it has its members.
    pub(super) fn complete_struct(&mut self, ty: Type) -> Outcome<()> {
        let declaration = self.builder.module.types.as_struct(ty).expect("the type is a struct");
        if declaration.members.len() > limits::STRUCT_MEMBERS {
            bail!(declaration.span, "a struct is limited to {} members", limits::STRUCT_MEMBERS);
        }
        let facts =
            declaration.members.iter().map(|member| self.facts(member.ty)).fold(Facts::default(), |all, part| Facts {
                contents: all.contents | part.contents,
                depth: all.depth.max(part.depth + 1),
                members: all.members.saturating_add(part.members + 1),
                bytes: all.bytes.saturating_add(part.bytes),
            });
        self.check_nesting(facts, declaration.span)?;
        if declaration.members.len() > SEARCHED_MEMBERS {
            self.types
                .positions
                .extend(declaration.members.iter().zip(0..).map(|(member, at)| ((ty, member.name), at)));
        }
        self.types.structs.insert(ty, facts);
        Ok(())
    }

    #[inline]
    pub(super) fn member_position(&self, ty: Type, name: Name) -> Option<u32> {
        match self.builder.module.types.members(ty) {
            members if members.len() > SEARCHED_MEMBERS => self.types.positions.get(&(ty, name)).copied(),
            members => members.iter().position(|member| member.name == name).map(|position| position as u32),
        }
    }

    pub(super) fn contents(&self, ty: Type) -> Contents {
        self.facts(ty).contents
    }

    fn facts(&self, ty: Type) -> Facts {
        let leaf = |contents, bytes| Facts { contents, bytes, depth: 0, members: 0 };
        match (ty.scalar(), self.builder.kind(ty)) {
            (Some(scalar), _) => {
                let mut contents = Contents::empty();
                contents.set(Contents::BOOL, scalar == Scalar::Bool);
                contents.set(Contents::DISCRETE, !matches!(scalar, Scalar::F16 | Scalar::F32));
                leaf(contents, u64::from(scalar.bytes()) * ty.lanes() as u64)
            }
            (_, TypeKind::Array(element, length) | TypeKind::BufferArray(element, length)) => {
                let (mut facts, count) = (self.facts(element), self.default_length(length));
                facts.contents.set(Contents::UNSIZED, count.is_none() || facts.contents.contains(Contents::UNSIZED));
                if matches!(length, Length::Deferred(value) if value.is_deferred()) {
                    facts.contents |= Contents::SPECIALIZED;
                }
                Facts { depth: facts.depth + 1, bytes: facts.bytes.saturating_mul(count.unwrap_or(1).into()), ..facts }
            }
            (_, TypeKind::Struct(_)) => self.types.structs.get(&ty).copied().unwrap_or_default(),
            (_, TypeKind::Pointer(_)) => leaf(Contents::DISCRETE, 8),
            (_, TypeKind::Raw(_) | TypeKind::Void) => leaf(Contents::empty(), 4),
            _ => leaf(Contents::OPAQUE, 0),
        }
    }

    fn check_nesting(&self, facts: Facts, span: Span) -> Outcome<()> {
        if facts.depth as usize >= limits::TYPE_DEPTH {
            bail!(span, "types are limited to {} levels of nesting", limits::TYPE_DEPTH);
        }
        if facts.members > limits::TYPE_MEMBERS {
            bail!(span, "a type is limited to {} members, with those of the structs in it", limits::TYPE_MEMBERS);
        }
        Ok(())
    }

    /// The size of `ty` without padding.
    pub(super) fn data_bytes(&self, ty: Type) -> u64 {
        self.facts(ty).bytes
    }

    #[inline]
    pub(super) fn check_value_size(&self, ty: Type, span: Span) -> Outcome<()> {
        if !ty.is_numeric() && self.data_bytes(ty) > limits::VALUE_BYTES.into() {
            bail!(span, "outside a buffer, a value is limited to {} MiB", limits::VALUE_BYTES >> 20);
        }
        Ok(())
    }
}
