//! Generates a whole program: its types, buffers and functions.

use std::fmt::Write;

use polyshade::Language;

use super::types::{Kind, Type, UINT};
use crate::vulkan::{Buffer, BufferKind, Bytes};

const INVOCATIONS: usize = 4;

/// Numbers at which integer arithmetic has its edges.
pub const EDGES: [u32; 12] = [0, 1, 2, 3, 7, 31, 32, 33, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];

/// No float that is stored is larger than this.
pub const FLOAT_BOUND: u32 = 32;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
    /// It belongs to the function, so a callee can reach it only as an argument.
    pub is_local: bool,
}

#[derive(Clone)]
pub struct Function {
    pub result: Type,
    /// Each type, and whether the function writes back through it.
    pub parameters: Vec<(Type, bool)>,
    /// Roughly how many statements a call runs.
    pub cost: u32,
}

pub struct Generator {
    pub language: Language,
    random: fastrand::Rng,
    pub text: String,
    pub structs: Vec<Vec<Type>>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub names: u32,
    /// The result of the function that is being written, unless that is the entry point.
    pub result: Option<Type>,
    pub cost: u32,
    /// How many times the current statement may run in one call.
    pub repetitions: u32,
    pub depth: usize,
    /// The length of the text from which the current function gets no more nested statements.
    pub fill_to: usize,
}

impl Generator {
    pub fn new(language: Language, seed: u64) -> Self {
        let (text, structs, functions, variables) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        Self {
            language,
            random,
            text,
            structs,
            functions,
            variables,
            names: 0,
            result: None,
            cost: 0,
            repetitions: 1,
            depth: 0,
            fill_to: 0,
        }
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.random.u32(..count)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        _ = writeln!(self.text, "{}{}", "  ".repeat(self.depth), line.as_ref());
    }

    /// The source, and the buffers to run it on. The first buffer gets its results.
    pub fn program(mut self) -> (String, Vec<Buffer>) {
        self.text += self.by_language("", "", "#version 450\n");
        for _ in 0..=self.below(3) {
            let members = (0..=self.below(4)).map(|_| self.any_type()).collect();
            self.declare_struct(members);
        }
        let data = Type::Struct(self.structs.len() - 1);
        // WGSL restricts the arrays and structs of a uniform buffer.
        let mut members: Vec<_> = (0..4).map(|_| self.any_type()).collect();
        members.retain(|ty| self.language != Language::Wgsl || matches!(ty, Type::Numbers(..) | Type::Matrix(..)));
        members.push(Type::Numbers(Kind::Float, 3));
        let settings = self.declare_struct(members);
        let output = self.declare_struct(vec![UINT, data.clone(), Type::Array(Box::new(UINT), 4)]);
        let buffers = self.declare_buffers(&output, &data, &settings);
        self.declare_globals();
        self.line(format!(
            "{}{};",
            self.by_language("var<workgroup> ", "groupshared ", "shared "),
            self.declarator("board", &Type::Array(Box::new(data.clone()), INVOCATIONS as u32))
        ));
        self.add_variable("board[own]", data, true);
        (0..self.below(5)).for_each(|_| self.function());
        self.entry_point(output);
        (self.text, buffers)
    }

    fn declare_struct(&mut self, members: Vec<Type>) -> Type {
        self.line(format!("struct S{} {{", self.structs.len()));
        for (index, member) in members.iter().enumerate() {
            let is_matrix = matches!(member, Type::Matrix(..))
                || matches!(member, Type::Array(inner, _) if matches!(**inner, Type::Matrix(..)));
            let order = if self.language == Language::Hlsl && is_matrix && self.chance(50) { "row_major " } else { "" };
            self.line(format!(
                "  {order}{}{}",
                self.declarator(&format!("m{index}"), member),
                self.by_language(",", ";", ";")
            ));
        }
        self.line(self.by_language("}", "};", "};"));
        self.structs.push(members);
        Type::Struct(self.structs.len() - 1)
    }

    fn declare_buffers(&mut self, output: &Type, data: &Type, settings: &Type) -> Vec<Buffer> {
        let [o, d, s] = [output, data, settings].map(|ty| self.spell(ty));
        let order = self.pick(&["row_major", "column_major"]);
        self.line(self.by_language(
            format!(
                "@group(0) @binding(0) var<storage, read_write> results: array<{o}>;\n\
                 @group(0) @binding(1) var<storage> given: array<{d}>;\n\
                 @group(0) @binding(2) var<uniform> settings: {s};\n\
                 @group(0) @binding(3) var<storage> edges: array<u32>;"
            ),
            format!(
                "RWStructuredBuffer<{o}> results : register(u0);\nStructuredBuffer<{d}> given : register(t1);\n\
                 cbuffer Settings : register(b2) {{ {s} settings; }};\nStructuredBuffer<uint> edges : register(t3);"
            ),
            format!(
                "layout(std430, binding = 0) buffer Results {{ {o} results[]; }};\n\
                 layout(std430, {order}, binding = 1) readonly buffer Given {{ {d} given[]; }};\n\
                 layout(std140, {order}, binding = 2) uniform Settings {{ {s} settings; }};\n\
                 layout(std430, binding = 3) readonly buffer Edges {{ uint edges[]; }};"
            ),
        ));
        self.add_variable("given[1]", data.clone(), false);
        self.add_variable("settings", settings.clone(), false);
        // Whatever the layout, each word is then a float within bounds, and as an integer any is as good.
        let mut floats = |size: usize| {
            (0..size / 4).flat_map(|_| (self.random.i32(-9..10) as f32).to_le_bytes()).collect::<Vec<_>>()
        };
        let [given, uniform] = [2048, 4096].map(&mut floats);
        let edges = (0..16)
            .flat_map(|_| if self.chance(70) { self.pick(&EDGES) } else { self.random.u32(..) }.to_le_bytes())
            .collect();
        let given = given.iter().cycle().take(2 * self.size_bound(data)).copied().collect();
        let uniform = uniform.iter().cycle().take(self.size_bound(settings)).copied().collect();
        let contents = [Vec::new(), given, uniform, edges];
        let buffer = |(binding, data): (u32, Vec<u8>)| {
            let size = if binding == 0 { INVOCATIONS * self.size_bound(output) } else { data.len() };
            let kind = if binding == 2 { BufferKind::Uniform } else { BufferKind::Storage };
            Buffer { set: 0, binding, kind, format: None, size, data: Bytes(data) }
        };
        (0..).zip(contents).map(buffer).collect()
    }

    fn add_variable(&mut self, name: &str, ty: Type, is_writable: bool) {
        self.variables.push(Variable { name: name.into(), ty, is_writable, is_local: false });
    }

    fn declare_globals(&mut self) {
        let prefix = self.by_language("var<private> ", "static ", "");
        for name in ["own", "hash"] {
            self.line(format!("{prefix}{} = 0u;", self.declarator(name, &UINT)));
            self.add_variable(name, UINT, false);
        }
        for index in 0..self.below(3) {
            let (name, ty) = (format!("g{index}"), self.any_type());
            let value = self.literal(&ty);
            self.line(format!("{prefix}{} = {value};", self.declarator(&name, &ty)));
            self.add_variable(&name, ty, true);
        }
    }

    fn function(&mut self) {
        let (result, outer) = (self.any_value_type(), self.variables.len());
        let parameters: Vec<_> = (0..self.below(4)).map(|_| (self.any_value_type(), self.chance(40))).collect();
        let mut declarators = Vec::new();
        for (index, (ty, is_shared)) in parameters.iter().cloned().enumerate() {
            let (name, is_pointer) = (format!("p{index}"), is_shared && self.language == Language::Wgsl);
            declarators.push(match is_pointer {
                true => format!("{name}: ptr<function, {}>", self.spell(&ty)),
                false => format!("{}{}", if is_shared { "inout " } else { "" }, self.declarator(&name, &ty)),
            });
            let is_writable = is_shared || self.language != Language::Wgsl;
            self.variables.push(Variable {
                name: if is_pointer { format!("(*{name})") } else { name },
                ty,
                is_writable,
                is_local: true,
            });
        }
        let (signature, spelled) =
            (format!("f{}({})", self.functions.len(), declarators.join(", ")), self.spell(&result));
        self.line(if self.language == Language::Wgsl {
            format!("fn {signature} -> {spelled} {{")
        } else {
            format!("{spelled} {signature} {{")
        });
        (self.result, self.cost, self.depth) = (Some(result.clone()), 1, 1);
        self.fill_to = self.text.len() + 1500;
        self.statements(5, Default::default());
        self.return_statement();
        self.depth = 0;
        self.line("}");
        self.variables.truncate(outer);
        self.functions.push(Function { result, parameters, cost: self.cost });
    }

    fn entry_point(&mut self, output: Type) {
        self.line(self.by_language(
            format!("@compute @workgroup_size({INVOCATIONS}) fn main(@builtin(local_invocation_index) index: u32) {{\n  own = index;"),
            format!("[numthreads({INVOCATIONS}, 1, 1)] void main(uint index : SV_GroupIndex) {{\n  own = index;"),
            format!("layout(local_size_x = {INVOCATIONS}) in;\nvoid main() {{\n  own = gl_LocalInvocationIndex;"),
        ));
        (self.result, self.cost, self.depth) = (None, 1, 1);
        self.line("board[own] = given[own % 2u];");
        self.add_variable("results[own]", output, true);
        self.fill_to = self.text.len() + 3000;
        self.statements(10, Default::default());
        for variable in self
            .variables
            .clone()
            .iter()
            .filter(|variable| variable.is_writable && !variable.name.starts_with("results"))
        {
            self.record(&variable.name, &variable.ty);
        }
        self.line("results[own].m0 ^= hash;");
        self.depth = 0;
        self.line("}");
    }
}
