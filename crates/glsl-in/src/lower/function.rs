//! The shader's own functions: their declarations and their bodies.
//!
//! Opaque objects are passed by pointer. An image's format is part of its type in the IR and not in GLSL, so a
//! function is lowered once more for each other set of formats that it is called with.

use polyshade_base::{Arena, Name, Span, handle, limits};
use polyshade_cfamily::lower::{self as flow, Exits, Lowering};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{
    self as ir, Access, FunctionId, Image, ImageClass, Layout, Op, Pointer, Space, TexelFormat, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::operand::{Marks, Operand};
use super::types::Contents;
use super::{Lowerer, Symbol};
use crate::syntax::{Field, Function};
use crate::words::Keywords;

handle! {
    pub struct SignatureId
}

#[derive(Default)]
pub struct Functions {
    pub signatures: Arena<SignatureId, Signature>,
    /// The functions for other formats that wait to be lowered, with their parameters' types.
    pub waiting: Vec<(SignatureId, FunctionId, Vec<Type>)>,
    /// Each call, as its caller and callee and where it is.
    pub calls: Vec<(Option<SignatureId>, SignatureId, Span)>,
    pub current: Option<SignatureId>,
    pub has_returned: bool,
}

pub struct Signature {
    pub syntax: Function,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub result_marks: Marks,
    pub id: FunctionId,
    pub variants: Vec<(Vec<Type>, FunctionId)>,
    earlier: Option<SignatureId>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Type,
    /// With `IN` where no direction is given.
    pub keywords: Keywords,
    pub marks: Marks,
}

impl Lowerer<'_> {
    pub(super) fn function(&mut self, function: &Function) -> Outcome<()> {
        if self.result.is_some() && function.body.is_some() {
            bail!(function.span, "a function cannot be defined inside another");
        }
        let id = self.signature(function).inspect_err(|_| {
            if self.scopes.find(function.name).is_none() {
                self.scopes.declare(function.name, Symbol::Failed);
            }
        })?;
        let signature = &self.functions.signatures[id];
        if function.body.is_some() {
            self.body(id, signature.id, &signature.parameters.iter().map(|parameter| parameter.ty).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn signature(&mut self, function: &Function) -> Outcome<SignatureId> {
        let (name, span, result) = (function.name, function.span, self.ty(function.result)?);
        if !(function.qualifiers.keywords
            - Keywords::PRECISION
            - Keywords::PRECISE
            - Keywords::CONST
            - Keywords::NON_UNIFORM)
            .is_empty()
        {
            bail!(function.qualifiers.span, "a function's result takes only a precision");
        }
        if self.contents(result).intersects(Contents::OPAQUE | Contents::UNSIZED) {
            bail!(span, "a function cannot return `{}`", self.spell(result));
        }
        let fields = function.parameters.of(&self.syntax.fields);
        if fields.len() > limits::PARAMETERS {
            bail!(span, "a function is limited to {} parameters", limits::PARAMETERS);
        }
        let parameters = fields.iter().map(|field| self.parameter(field)).collect::<Outcome<Vec<_>>>()?;
        let earlier = if let Some(&Symbol::Function(latest)) = self.scopes.find(name) { Some(latest) } else { None };
        let types =
            |parameters: &[Parameter]| parameters.iter().map(|parameter| parameter.ty).collect::<SmallVec<[_; 8]>>();
        let same =
            self.overloads(earlier).find(|&id| types(&self.functions.signatures[id].parameters) == types(&parameters));
        if let Some(id) = same {
            return self.redeclare(id, function, parameters, result).map(|()| id);
        }
        let (id, result_marks) = (
            self.builder.module.functions.push(ir::Function::new(name, result, span)),
            self.marks_for(function.qualifiers.keywords, result),
        );
        let id = self.functions.signatures.push(Signature {
            syntax: *function,
            parameters,
            result,
            result_marks,
            id,
            variants: Vec::new(),
            earlier,
        });
        match earlier {
            Some(_) => self.scopes.declare(name, Symbol::Function(id)),
            None => self.bind(name, span, Symbol::Function(id))?,
        }
        Ok(id)
    }

    fn redeclare(
        &mut self,
        id: SignatureId,
        function: &Function,
        parameters: Vec<Parameter>,
        result: Type,
    ) -> Outcome<()> {
        let known = &mut self.functions.signatures[id];
        let direction = |parameter: &Parameter| parameter.keywords & (Keywords::IN | Keywords::OUT);
        let fault = if known.syntax.body.is_some() && function.body.is_some() {
            "this function is already defined"
        } else if known.result != result || !known.parameters.iter().map(direction).eq(parameters.iter().map(direction))
        {
            "this function was declared with another result, or other `in` and `out` qualifiers"
        } else {
            if function.body.is_some() {
                (known.syntax, known.parameters) = (*function, parameters);
            }
            return Ok(());
        };
        Err(Failure::new(function.span, fault).note(known.syntax.span, "the earlier declaration"))
    }

    fn parameter(&mut self, field: &Field) -> Outcome<Parameter> {
        let (element, span) = (self.ty(field.ty)?, field.declarator.span);
        let (mut ty, mut keywords) = (self.with_sizes(element, field.declarator.sizes)?, field.qualifiers.keywords);
        let contents = self.contents(ty);
        if keywords.intersects(Keywords::VARYING | (Keywords::STORAGE - Keywords::IN - Keywords::OUT))
            || keywords.contains(Keywords::CONST | Keywords::OUT)
        {
            bail!(field.qualifiers.span, "a parameter cannot have these qualifiers");
        }
        let is_instruction_operand = keywords.contains(Keywords::BY_REFERENCE);
        if ty == Type::VOID || contents.contains(Contents::UNSIZED) && !is_instruction_operand {
            bail!(span, "`{}` cannot be a parameter", self.spell(ty));
        }
        if contents.contains(Contents::OPAQUE) {
            if keywords.contains(Keywords::OUT) && self.builder.kind(ty) != TypeKind::RayQuery {
                bail!(span, "`{}` cannot be an `out` parameter", self.spell(ty));
            }
            keywords -= Keywords::OUT;
            ty = self.with_format(ty, TexelFormat::Unknown, Access::ReadWrite);
        }
        self.check_value_size(ty, span)?;
        keywords.set(Keywords::IN, keywords.contains(Keywords::IN) || !keywords.contains(Keywords::OUT));
        Ok(Parameter { ty, keywords, marks: self.marks_for(keywords, ty) })
    }

    /// `ty` with another format and access, if it is an image or an array of them.
    pub(super) fn with_format(&mut self, ty: Type, format: TexelFormat, access: Access) -> Type {
        let kind = match self.builder.kind(ty) {
            TypeKind::Image(image @ Image { class: ImageClass::Storage(..), .. }) => {
                TypeKind::Image(Image { class: ImageClass::Storage(format, access), ..image })
            }
            TypeKind::Array(element, length) => TypeKind::Array(self.with_format(element, format, access), length),
            _ => return ty,
        };
        self.builder.module.types.intern(kind)
    }

    pub(super) fn overloads(&self, latest: Option<SignatureId>) -> impl Iterator<Item = SignatureId> {
        std::iter::successors(latest, |&id| self.functions.signatures[id].earlier)
    }

    /// Lowers the body of `signature` as the function `id`, whose parameters have `types`.
    fn body(&mut self, signature: SignatureId, id: FunctionId, types: &[Type]) {
        let Signature { syntax, result, .. } = self.functions.signatures[signature];
        let Some((statements, size)) = syntax.body else { return };
        let (outer, errors) = (std::mem::take(&mut self.builder.draft), self.diagnostics.error_count());
        self.builder.draft.code.reserve(4 + size * 2 / 3);
        (self.result, self.exits, self.functions.current, self.functions.has_returned) =
            (Some(result), Exits::default(), Some(signature), false);
        self.scoped(|this| {
            let declared = this.parameters(signature, types);
            this.report(declared);
            flow::statements(this, statements);
        });
        let is_sound = self.diagnostics.error_count() == errors && !self.has_syntax_errors;
        if is_sound && result != Type::VOID && !self.functions.has_returned {
            Failure::new(syntax.span, "this function never returns a value").report(self.diagnostics);
        }
        // A function that only uses something wrong has no error of its own, but its code is incomplete too.
        if !self.diagnostics.has_errors() && !self.has_syntax_errors {
            // GLSL leaves the result undefined where a function runs off its end, and still lets it return.
            let undefined = (result != Type::VOID).then(|| self.builder.module.constants.undefined(result).into());
            self.builder.statement(Op::Return, undefined.as_slice());
            self.builder.module.functions[id].code = self.builder.finish(result);
        }
        (self.builder.draft, self.result, self.functions.current) = (outer, None, None);
    }

    fn parameters(&mut self, signature: SignatureId, types: &[Type]) -> Outcome<()> {
        let fields = self.functions.signatures[signature].syntax.parameters.of(&self.syntax.fields);
        for (position, &ty) in types.iter().enumerate() {
            let passed = self.passed_type(self.functions.signatures[signature].parameters[position], ty);
            self.builder.span = fields[position].declarator.span;
            let value = self.builder.emit(Op::Parameter, passed, &[]);
            fields[position].declarator.name.map(|name| self.builder.name(value, name));
        }
        for (position, (field, &ty)) in fields.iter().zip(types).enumerate() {
            let (Some(name), span) = (field.declarator.name, field.declarator.span) else { continue };
            let (Parameter { keywords, marks, .. }, value) =
                (self.functions.signatures[signature].parameters[position], Value::local(position));
            let operand = if self.builder.type_of(value) != ty {
                Operand::place(value, ty, marks)
            } else {
                self.local_storage(name, Some(value), ty, keywords)
            };
            self.bind(name, span, Symbol::Operand(operand))?;
        }
        Ok(())
    }

    /// The type by which an argument of the type `ty` is passed for `parameter`.
    pub(super) fn passed_type(&mut self, parameter: Parameter, ty: Type) -> Type {
        let is_opaque = !ty.is_numeric() && self.contents(ty).contains(Contents::OPAQUE);
        let pointer = match self.builder.kind(self.builder.module.types.innermost(ty)) {
            TypeKind::RayQuery => Pointer::plain(ty, Space::Private),
            _ if is_opaque => Pointer { pointee: ty, space: Space::Handle, access: Access::Read, layout: Layout::NONE },
            _ if parameter.keywords.contains(Keywords::OUT) => Pointer::plain(ty, Space::Function),
            _ => return ty,
        };
        self.builder.module.types.pointer(pointer)
    }

    /// Lowers the functions that calls have asked for with other formats.
    pub(super) fn lower_variants(&mut self) {
        while let Some((signature, id, types)) = self.functions.waiting.pop().filter(|_| !self.diagnostics.has_errors())
        {
            self.body(signature, id, &types);
        }
    }

    /// The function that is called `name` and has no parameters.
    pub(super) fn find_plain_function(&self, name: Name) -> Option<SignatureId> {
        let Some(&Symbol::Function(latest)) = self.scopes.find(name) else { return None };
        self.overloads(Some(latest)).find(|&id| self.functions.signatures[id].parameters.is_empty())
    }
}
