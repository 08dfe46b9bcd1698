//! SPIR-V orders fragments by a critical section, and not by resource. An entry point that reaches a
//! rasterizer-ordered resource becomes one such section, since it may be entered only once and in uniform flow.

use polyshade_base::Handle;
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{
    Builder, Capability, ExecutionMode, Function, Module, Op, Qualifiers, Raw, Reach, Requirements, Rewriter, Stage,
    Type, Value,
};

/// Makes a critical section of each entry point that needs one.
pub fn enclose(module: &mut Module) {
    let is_ordered =
        |global: &polyshade_ir::Global| global.attributes.qualifiers.contains(Qualifiers::RASTERIZER_ORDERED);
    if !module.globals.iter().any(is_ordered) {
        return;
    }
    for position in 0..module.entry_points.len() {
        let (stage, inner) = (module.entry_points[position].stage, module.entry_points[position].function);
        if stage != Stage::Fragment
            || !Reach::of(module, [inner]).globals.iter().any(|&global| is_ordered(&module.globals[global]))
        {
            continue;
        }
        wrap(module, position);
        module.entry_points[position].modes.push((ExecutionMode::PixelInterlockOrderedEXT, Vec::new()));
    }
}

/// Widens a critical section that starts or ends in a callee to its whole entry point, as GLSL needs.
pub fn hoist(module: &mut Module) {
    let is_end = |module: &Module, op, operands: &[Value]| {
        let ends = [Spv::BeginInvocationInterlockEXT as u32, Spv::EndInvocationInterlockEXT as u32];
        op == Op::Raw && module.raw.get(operands[0].payload()).is_some_and(|raw| ends.contains(&raw.opcode))
    };
    let [entry] = &module.entry_points[..] else { return };
    let has_end = |function: &Function| {
        function.code.instructions().iter().any(|it| is_end(module, it.op, function.code.operands(it)))
    };
    if module.raw.is_empty() || !module.functions.entries().any(|(id, it)| id != entry.function && has_end(it)) {
        return;
    }
    let mut rewriter = Rewriter::new(module);
    for function in rewriter.module.functions.handles() {
        rewriter.rewrite(function, |rewriter, it| is_end(rewriter.module, it.op, it.operands).then_some(Value::NONE));
    }
    wrap(module, 0);
}

/// Makes the entry point at `position` one critical section.
fn wrap(module: &mut Module, position: usize) {
    let inner = module.entry_points[position].function;
    let [begin, end] = [Spv::BeginInvocationInterlockEXT, Spv::EndInvocationInterlockEXT].map(|opcode| {
        let requirements = Requirements::of(Capability::FragmentShaderPixelInterlockEXT);
        let raw =
            module.raw.push(Raw { opcode: opcode as u32, instruction_set: None, operands: Vec::new(), requirements });
        Value::literal(raw.index() as u32)
    });
    let mut builder = Builder::new(module);
    builder.statement(Op::Raw, &[begin]);
    builder.statement(Op::Call, &[inner.into()]);
    builder.statement(Op::Raw, &[end]);
    let code = builder.finish(Type::VOID);
    let outer =
        Function { code, ..Function::new(module.functions[inner].name, Type::VOID, module.functions[inner].span) };
    module.entry_points[position].function = module.functions.push(outer);
}
