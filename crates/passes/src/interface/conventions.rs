//! Adapts the outputs that reach the rasterizer to a target's conventions.

use polyshade_base::Diagnostic;
use polyshade_ir::{BuiltIn, Op, Reach, Scalar, Space, Stage, Type};

use super::{built_in_of, make_private};
use crate::{Program, root_of};

/// Negates the y of each position, or maps its depth from 0..1 to OpenGL's -1..1, or both.
pub fn adjust_position(program: &mut Program, flips_y: bool, widens_depth: bool) {
    for index in (0..program.module.entry_points.len()).filter(|_| flips_y || widens_depth) {
        let entry = &program.module.entry_points[index];
        if !matches!(entry.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry) {
            continue;
        }
        let mut used = Reach::of(program.module, [entry.function]).globals.into_iter();
        let is_position = |&id: &_| built_in_of(program.module, id, Space::Output) == Some(BuiltIn::Position);
        let Some(position) = used.find(is_position) else { continue };
        program.before_output(index, |builder| {
            let [y, z, w] = [1, 2, 3].map(|component| builder.access_at(position.into(), component));
            if flips_y {
                let upward = builder.load(y);
                let downward = builder.op(Op::Neg, &[upward]);
                builder.store(y, downward);
            }
            if widens_depth {
                let (depth, two) = (builder.load(z), builder.float(Type::F32, 2.0));
                let (doubled, w) = (builder.op(Op::Mul, &[depth, two]), builder.load(w));
                let widened = builder.op(Op::Sub, &[doubled, w]);
                builder.store(z, widened);
            }
        });
    }
}

/// Drops the point size, for a target whose points are one pixel wide. Another size is an error, and so is a
/// coordinate within the point, unless the loss `is_accepted`. That coordinate then is the middle.
pub fn drop_point_size(program: &mut Program, is_accepted: bool) -> Result<(), Diagnostic> {
    let module = &*program.module;
    let find = |built_in| -> Vec<_> {
        module.globals.handles().filter(|&id| module.globals[id].attributes.built_in == Some(built_in)).collect()
    };
    let refusal = |span| {
        let error = Diagnostic::error(span, "the target draws every point one pixel wide");
        Err(error.help("accept that with `--allow-loss point-size`"))
    };
    let (sizes, coordinates) = (find(BuiltIn::PointSize), find(BuiltIn::PointCoord));
    if !is_accepted && !coordinates.is_empty() {
        let used = Reach::of(module, program.functions.iter().copied()).globals;
        if let Some(&id) = coordinates.iter().find(|id| used.contains(id)) {
            return refusal(module.globals[id].span);
        }
    }
    let functions = program.functions.iter().filter(|_| !is_accepted && !sizes.is_empty());
    for code in functions.map(|&function| &module.functions[function].code) {
        for index in (0..code.len()).filter(|&index| code[index].op == Op::Store) {
            let (pointer, size) = (code.operands_at(index)[0], code.operands_at(index)[1]);
            let is_one =
                size.as_constant().is_some_and(|it| module.constants.lanes(it) == [Scalar::F32.lane_from_float(1.0)]);
            if !is_one && root_of(code, pointer).as_global().is_some_and(|global| sizes.contains(&global)) {
                return refusal(code.span(index));
            }
        }
    }
    make_private(program, &sizes);
    make_private(program, &coordinates);
    for id in coordinates {
        let ty = program.module.pointer_of(id).pointee;
        if ty.scalar().is_some_and(Scalar::is_float) {
            program.module.globals[id].initializer = program.float(ty, 0.5);
        }
    }
    Ok(())
}
