//! The inputs that a fragment shader interpolates itself. In MSL those have a type of their own.

use polyshade_ir::{GlobalId, Op, Qualifiers, Scalar, Space, Type};
use polyshade_passes::root_of;

use super::{Printer, require};
use crate::MslVersion::V2_3;
use crate::print::{Level, Node, emit};

pub(super) fn find(p: &mut Printer) {
    let entry_points = p.module.entry_points.iter().filter(|_| p.prepared.is_convergent);
    for code in entry_points.map(|entry| &p.module.functions[entry.function].code) {
        for it in code
            .instructions()
            .iter()
            .filter(|it| (Op::InterpolateAtCentroid..=Op::InterpolateAtOffset).contains(&it.op))
        {
            let input = root_of(code, code.operands(it)[0])
                .as_global()
                .filter(|&id| p.module.pointer_of(id).space == Space::Input);
            p.notes.interpolants.extend(input.map(|input| (input, String::new())));
        }
    }
}

/// The type of the member for `varying`, whose values are `ty`.
pub(super) fn ty(p: &mut Printer, varying: GlobalId, ty: Type) {
    if !p.notes.interpolants.contains_key(&varying) {
        return emit!(p, ty);
    }
    require(p, V2_3, V2_3, "interpolation functions");
    let is_linear = p.module.globals[varying].attributes.qualifiers.contains(Qualifiers::LINEAR);
    emit!(p, "interpolant<", ty, ", interpolation::", is_linear.then_some("no_"), "perspective>");
}

/// Makes the text so far, which is the member for `varying`, give its value.
pub(super) fn read(p: &mut Printer, varying: GlobalId) {
    let Some(member) = p.notes.interpolants.get_mut(&varying) else { return };
    member.clone_from(&p.out);
    let qualifiers = p.module.globals[varying].attributes.qualifiers;
    if qualifiers.contains(Qualifiers::SAMPLE) {
        p.fail("polyshade cannot write an input as MSL that is both interpolated for each sample and by a function");
    }
    emit!(
        p,
        if qualifiers.contains(Qualifiers::CENTROID) {
            ".interpolate_at_centroid()"
        } else {
            ".interpolate_at_center()"
        }
    );
}

pub(super) fn pull(p: &mut Printer, it: Node) {
    let input = root_of(p.code, it.operands[0]).as_global();
    let Some(member) =
        input.and_then(|input| p.notes.interpolants.get(&input)).filter(|member| !member.is_empty()).cloned()
    else {
        return p.fail(
            "polyshade writes interpolation functions as MSL only in an entry point, on a scalar or vector input",
        );
    };
    emit!(p, member, ".interpolate_at_");
    match it.op {
        Op::InterpolateAtCentroid => emit!(p, "centroid("),
        // Metal measures from the pixel's corner, on a grid of sixteenths whose seventh line is the middle.
        Op::InterpolateAtOffset => emit!(p, "offset(", (it.operands[1], Level::Sum), " + 0.4375f"),
        _ => {
            emit!(p, "sample(");
            p.converted(it.operands[1], Scalar::U32);
        }
    }
    emit!(p, ')');
    if let Some((_, &[base, component])) = p.code.definition(it.operands[0]) {
        p.parts(p.pointer_of(base).pointee, &[component], it);
    }
}
