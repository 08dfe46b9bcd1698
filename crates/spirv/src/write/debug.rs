//! Writes what a debugger needs to show the user's source: `OpLine`, and `NonSemantic.Shader.DebugInfo.100`.

use polyshade_base::{FileId, Handle, HashMap, Name, SourceMap, Span};
use polyshade_ir::{EntryPoint, Function, Global, Length, Op, Scalar, Type, TypeKind};
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, SourceLanguage};

use super::{Id, Marks, Operands, Writer};
use crate::words::INSTRUCTION_WORDS;

const SET: &str = "NonSemantic.Shader.DebugInfo.100";

/// The most bytes that one `OpString` holds.
const STRING_BYTES: usize = 4 * (INSTRUCTION_WORDS - 3);

/// The flags of what is public, and of what is defined here.
const PUBLIC: u32 = 3;
const DEFINITION: u32 = 8;

/// The sources of a module, to be written into it.
#[derive(Clone, Copy, Debug)]
pub struct Sources<'m> {
    /// The files. The first is the one that was compiled.
    pub map: &'m SourceMap,
    /// Their language.
    pub language: SourceLanguage,
}

/// What has been described so far.
pub struct State<'m> {
    sources: Sources<'m>,
    /// For each file, its name and its `DebugSource`.
    files: Vec<Option<(Id, Id)>>,
    strings: HashMap<&'m str, Id>,
    /// Each type's description, and its size in bits.
    types: HashMap<Type, (Id, u32)>,
    functions: HashMap<Id, Id>,
    unit: Id,
    no_expression: Id,
    /// The description of the current function.
    scope: Id,
    /// The block, the file and the line that were last announced.
    announced: (Id, usize, u32),
}

impl<'m> Writer<'m> {
    fn state(&mut self) -> &mut State<'m> {
        self.debug.as_mut().expect("debug information was asked for")
    }

    pub(super) fn begin_debug_info(&mut self, sources: Sources<'m>) {
        let (strings, types, functions) = Default::default();
        let files = vec![None; sources.map.files.len()];
        self.debug = Some(Box::new(State {
            sources,
            files,
            strings,
            types,
            functions,
            unit: 0,
            no_expression: 0,
            scope: 0,
            announced: (0, 0, 0),
        }));
        let (name, source) = self.file(FileId::new(0));
        let operands = [self.u32_id(100), self.u32_id(4), source, self.u32_id(sources.language as u32)];
        self.state().unit = self.describe(Debug::DebugCompilationUnit, &operands);
        self.state().no_expression = self.describe(Debug::DebugExpression, &[]);
        self.source.put(Spv::Source, &[sources.language as u32, 0, name]);
    }

    /// Appends a description to the declarations.
    fn describe(&mut self, op: Debug, operands: &[Id]) -> Id {
        let (void, set) = (self.type_id(Type::VOID), self.import(SET));
        self.declare(Spv::ExtInst, void, &[&[set, op as u32], operands].concat())
    }

    /// Appends a description to the function.
    fn remark(&mut self, op: Debug, operands: &[Id]) {
        let set = self.import(SET);
        self.emit(Spv::ExtInst, Type::VOID, &[&[set, op as u32], operands].concat());
    }

    fn shared_string(&mut self, text: &'m str) -> Id {
        if let Some(&known) = self.state().strings.get(text) {
            return known;
        }
        let id = self.string(&text.replace('\0', " "));
        self.state().strings.insert(text, id);
        id
    }

    fn name_string(&mut self, name: Name) -> Id {
        self.shared_string(&self.module.names[name])
    }

    fn file(&mut self, id: FileId) -> (Id, Id) {
        if let Some(known) = self.state().files[id.index()] {
            return known;
        }
        let file = &self.state().sources.map.files[id];
        // After a `#line` directive, the text that is here is not the text that the numbers refer to.
        let mut rest = if file.first_line == 1 { &*file.text } else { "" };
        let mut pieces = Operands::from_slice(&[self.shared_string(&file.name)]);
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.floor_char_boundary(STRING_BYTES));
            pieces.push(self.shared_string(piece));
        }
        let (first, continued) = pieces.split_at(pieces.len().min(2));
        let source = self.describe(Debug::DebugSource, first);
        continued.iter().for_each(|&piece| _ = self.describe(Debug::DebugSourceContinued, &[piece]));
        *self.state().files[id.index()].insert((pieces[0], source))
    }

    /// The file, the line and the column of `span`. Columns count bytes.
    fn locate(&mut self, span: Span) -> Option<(FileId, u32, u32)> {
        let map = self.debug.as_ref()?.sources.map;
        let (id, file) = map.file_of(span).map(|id| (id, &map.files[id]))?;
        let line = file.line_range(span.start);
        let last = file.text[line.clone()].trim_end().len();
        Some((id, file.line(span.start), (1 + file.range(span).start - line.start).min(last) as u32))
    }

    /// The operands that place a declaration.
    fn place(&mut self, span: Span) -> [Id; 3] {
        let (file, line, column) = self.locate(span).unwrap_or((FileId::new(0), 1, 0));
        [self.file(file).1, self.u32_id(line), self.u32_id(column)]
    }

    /// The description of `ty`, and its size in bits with no padding.
    fn debug_type(&mut self, ty: Type) -> (Id, u32) {
        if let Some(&known) = self.state().types.get(&ty) {
            return known;
        }
        let described = match self.module.types.kind(ty) {
            TypeKind::Void => (self.type_id(ty), 0),
            TypeKind::Scalar(scalar) | TypeKind::Atomic(scalar) => self.debug_scalar(scalar),
            TypeKind::Vector(_, size) => self.debug_repeated(Debug::DebugTypeVector, ty.component(), size),
            TypeKind::Matrix(_, columns, _) => self.debug_repeated(Debug::DebugTypeMatrix, ty.column(), columns),
            TypeKind::Array(element, length) | TypeKind::BufferArray(element, length) => self.debug_repeated(
                Debug::DebugTypeArray,
                element,
                if let Length::Fixed(count) = length { count } else { 0 },
            ),
            TypeKind::Pointer(pointer) if pointer.space == polyshade_ir::Space::Physical => {
                self.debug_scalar(Scalar::U64)
            }
            TypeKind::Pointer(pointer) => self.debug_type(pointer.pointee),
            _ => self.debug_composite(ty),
        };
        self.state().types.insert(ty, described);
        described
    }

    fn debug_scalar(&mut self, scalar: Scalar) -> (Id, u32) {
        let encoding = match scalar {
            Scalar::Bool => 2,
            _ if scalar.is_float() => 3,
            _ if scalar.is_signed() => 4,
            _ => 6,
        };
        let operands =
            [self.shared_string(scalar.name()), self.u32_id(scalar.bits()), self.u32_id(encoding), self.u32_id(0)];
        (self.describe(Debug::DebugTypeBasic, &operands), scalar.bits())
    }

    fn debug_repeated(&mut self, op: Debug, part: Type, count: u32) -> (Id, u32) {
        let (part, bits) = self.debug_type(part);
        let mut operands = Operands::from_slice(&[part, self.u32_id(count)]);
        if op == Debug::DebugTypeMatrix {
            operands.push(self.splat_id(Type::BOOL, 1));
        }
        (self.describe(op, &operands), bits.saturating_mul(count))
    }

    /// A struct, or with no members, a type whose insides are hidden.
    fn debug_composite(&mut self, ty: Type) -> (Id, u32) {
        let declaration = self.module.types.as_struct(ty);
        let name =
            self.shared_string(declaration.map_or("@resource", |declaration| &self.module.names[declaration.name]));
        let ([source, line, column], public) =
            (self.place(declaration.map_or(Span::NONE, |it| it.span)), self.u32_id(PUBLIC));
        let (mut members, mut offset) = (Operands::new(), 0u32);
        for member in self.module.types.members(ty) {
            let (ty, bits) = self.debug_type(member.ty);
            let operands = [
                self.name_string(member.name),
                ty,
                source,
                line,
                column,
                self.u32_id(offset),
                self.u32_id(bits),
                public,
            ];
            members.push(self.describe(Debug::DebugTypeMember, &operands));
            offset = offset.saturating_add(bits);
        }
        let size = if declaration.is_some() { self.u32_id(offset) } else { self.describe(Debug::DebugInfoNone, &[]) };
        let operands = [name, self.u32_id(1), source, line, column, self.state().unit, name, size, public];
        (self.describe(Debug::DebugTypeComposite, &[&operands, &*members].concat()), offset)
    }

    #[cold]
    pub(super) fn debug_global(&mut self, global: &Global, variable: Id) {
        let (name, ty, [source, line, column]) =
            (self.name_string(global.name), self.debug_type(global.ty).0, self.place(global.span));
        let operands = [name, ty, source, line, column, self.state().unit, name, variable, self.u32_id(DEFINITION)];
        self.describe(Debug::DebugGlobalVariable, &operands);
    }

    /// Describes the function `id`, whose first block has just begun, and its parameters.
    #[cold]
    pub(super) fn debug_function(&mut self, function: &Function, id: Id) {
        let public = self.u32_id(PUBLIC);
        let mut signature = Operands::from_slice(&[public]);
        signature.extend([function.result].into_iter().chain(function.parameters()).map(|ty| self.debug_type(ty).0));
        let (name, ty) = (self.name_string(function.name), self.describe(Debug::DebugTypeFunction, &signature));
        let ([source, line, column], unit) = (self.place(function.span), self.state().unit);
        let scope = self.describe(Debug::DebugFunction, &[name, ty, source, line, column, unit, name, public, line]);
        self.state().scope = scope;
        self.state().functions.insert(id, scope);
        self.debug_line();
        self.remark(Debug::DebugFunctionDefinition, &[scope, id]);
        (0..self.locals.len()).for_each(|parameter| self.debug_local(parameter));
    }

    #[cold]
    pub(super) fn debug_entry_point(&mut self, entry: &EntryPoint) {
        let function = self.functions[entry.function].id;
        let operands = [
            self.state().functions[&function],
            self.state().unit,
            self.shared_string("polyshade"),
            self.shared_string(""),
        ];
        self.describe(Debug::DebugEntryPoint, &operands);
    }

    /// Announces the current place in the source. A scope and a line each last until the end of their block.
    #[cold]
    pub(super) fn debug_line(&mut self) {
        let (block, announced) = (self.flow.block, self.state().announced);
        if block == 0 {
            return;
        }
        if block != announced.0 {
            let scope = self.state().scope;
            self.remark(Debug::DebugScope, &[scope]);
            self.state().announced = (block, 0, 0);
        }
        let Some((file, line, column)) = self.locate(self.span) else { return };
        if std::mem::replace(&mut self.state().announced, (block, file.index(), line)) != (block, file.index(), line) {
            let ((name, source), line_id, column_id) = (self.file(file), self.u32_id(line), self.u32_id(column));
            self.body.put(Spv::Line, &[name, line, column]);
            self.remark(Debug::DebugLine, &[source, line_id, line_id, column_id, column_id]);
        }
    }

    /// Describes the result of the instruction at `index`, if the source names it.
    #[cold]
    pub(super) fn debug_local(&mut self, index: usize) {
        let (instruction, slot) = (self.code[index], self.locals[index]);
        let is_pointer = self
            .module
            .types
            .as_pointer(instruction.ty)
            .is_some_and(|pointer| pointer.space != polyshade_ir::Space::Physical);
        let is_plain =
            instruction.ty != Type::VOID && (slot.marks - Marks::NON_UNIFORM).is_empty() && self.flow.block != 0;
        let is_shown = is_plain && (!is_pointer || matches!(instruction.op, Op::Variable | Op::Parameter));
        let Some(name) = self.code.name(index).filter(|_| is_shown) else { return };
        let (name, ty, [source, line, column]) =
            (self.name_string(name), self.debug_type(instruction.ty).0, self.place(self.code.span(index)));
        let mut operands = Operands::from_slice(&[name, ty, source, line, column, self.state().scope, self.u32_id(0)]);
        if instruction.op == Op::Parameter {
            operands.push(self.u32_id(index as u32 + 1));
        }
        let operands = [self.describe(Debug::DebugLocalVariable, &operands), slot.id, self.state().no_expression];
        self.remark(if is_pointer { Debug::DebugDeclare } else { Debug::DebugValue }, &operands);
    }
}
