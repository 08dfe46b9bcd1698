//! SPIR-V orders fragments by a critical section, and not by resource. An entry point that reaches a
//! rasterizer-ordered resource becomes one such section, since it may be entered only once and in uniform flow.

use polyshade_base::Handle;
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{
    Builder, Capability, ExecutionMode, Function, Module, Op, Qualifiers, Raw, Reach, Requirements, Stage, Type, Value,
};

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
        let [begin, end] = [Spv::BeginInvocationInterlockEXT, Spv::EndInvocationInterlockEXT].map(|opcode| {
            let requirements = Requirements {
                capabilities: vec![Capability::FragmentShaderPixelInterlockEXT],
                extensions: Vec::new(),
            };
            let raw = module.raw.push(Raw {
                opcode: opcode as u32,
                instruction_set: None,
                operands: Vec::new(),
                requirements,
            });
            Value::literal(raw.index() as u32)
        });
        let mut builder = Builder::new(module);
        builder.statement(Op::Raw, &[begin]);
        builder.statement(Op::Call, &[inner.into()]);
        builder.statement(Op::Raw, &[end]);
        let code = builder.finish(Type::VOID);
        let outer =
            Function { code, ..Function::new(module.functions[inner].name, Type::VOID, module.functions[inner].span) };
        let entry = &mut module.entry_points[position];
        entry.function = module.functions.push(outer);
        entry.modes.push((ExecutionMode::PixelInterlockOrderedEXT, Vec::new()));
    }
}
