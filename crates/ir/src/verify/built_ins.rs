//! The types of the built-in values that passes and printers compute with.

use super::{Check, require};
use crate::{Attributes, BuiltIn, Scalar, Type, Types};

/// Checks an input or output of type `ty`, and its members if it is a block.
pub(super) fn check(types: &Types, attributes: &Attributes, ty: Type) -> Check {
    let members = types.members(types.innermost(ty)).iter();
    let members = members.filter_map(|member| Some((member.attributes.as_ref()?.built_in?, member.ty)));
    let mut all = attributes.built_in.map(|built_in| (built_in, ty)).into_iter().chain(members);
    require(all.all(|(built_in, ty)| built_in_fits(types, built_in, ty)), "that built-in value has another type")
}

/// Whether `built_in` can have the type `ty`.
pub fn built_in_fits(types: &Types, built_in: BuiltIn, ty: Type) -> bool {
    use BuiltIn::*;
    let element = types.innermost(ty);
    let are_integers = |count| [Scalar::I32, Scalar::U32].iter().any(|&scalar| ty == Type::vector(scalar, count));
    match built_in {
        // Some stages have one of these for each vertex.
        Position => element == Type::vector(Scalar::F32, 4),
        PointSize | ClipDistance | CullDistance | TessLevelOuter | TessLevelInner => element == Type::F32,
        FragCoord => ty == Type::vector(Scalar::F32, 4),
        PointCoord | SamplePosition => ty == Type::vector(Scalar::F32, 2),
        FragDepth => ty == Type::F32,
        FrontFacing | HelperInvocation => ty == Type::BOOL,
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => are_integers(3),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => are_integers(4),
        VertexIndex
        | InstanceIndex
        | BaseVertex
        | BaseInstance
        | LocalInvocationIndex
        | SubgroupId
        | NumSubgroups
        | SubgroupSize
        | SubgroupLocalInvocationId
        | SampleId
        | InvocationId => are_integers(1),
        _ => true,
    }
}
