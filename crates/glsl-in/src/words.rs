//! What each word of the source is to the language: a qualifier, a type, a built-in function, or none of those.

use polyshade_base::{Handle, Name, Names};
use polyshade_ir::{Access, Dimension, Image, ImageClass, SamplerKind, Scalar, Stage, TexelFormat, TypeKind};

use crate::extensions::{Features, Gate};
use crate::lower::library::{self, Builtin};
use crate::profile::Profile;

bitflags::bitflags! {
    /// The qualifiers that are one word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Keywords: u64 {
        const IN = 1;
        const OUT = 1 << 1;
        const UNIFORM = 1 << 2;
        const BUFFER = 1 << 3;
        const SHARED = 1 << 4;
        const TASK_PAYLOAD = 1 << 5;
        const RAY_PAYLOAD = 1 << 6;
        const RAY_PAYLOAD_IN = 1 << 7;
        const HIT_ATTRIBUTE = 1 << 8;
        const CALLABLE_DATA = 1 << 9;
        const CALLABLE_DATA_IN = 1 << 10;
        const CONST = 1 << 11;
        const FLAT = 1 << 12;
        const SMOOTH = 1 << 13;
        const NO_PERSPECTIVE = 1 << 14;
        const PER_VERTEX = 1 << 15;
        const CENTROID = 1 << 16;
        const SAMPLE = 1 << 17;
        const PATCH = 1 << 18;
        const PER_PRIMITIVE = 1 << 19;
        const INVARIANT = 1 << 20;
        const PRECISE = 1 << 21;
        const RELAXED = 1 << 22;
        const HIGH = 1 << 23;
        const COHERENT = 1 << 24;
        const VOLATILE = 1 << 25;
        const RESTRICT = 1 << 26;
        const READ_ONLY = 1 << 27;
        const WRITE_ONLY = 1 << 28;
        const NON_UNIFORM = 1 << 29;
        const BY_REFERENCE = 1 << 30;
        const LITERAL = 1 << 31;
        /// A hint that changes no result.
        const HINT = 1 << 32;
        const TILE_IMAGE = 1 << 33;

        const STORAGE = ((1 << 11) - 1) | 1 << 33;
        const INTERPOLATION = 0b1111 << 12;
        /// What only inputs and outputs take.
        const VARYING = 0b1_1111_1111 << 12;
        const PRECISION = 0b11 << 22;
        const MEMORY = 0b1_1111 << 24;
    }
}

#[derive(Clone, Copy)]
pub enum Word {
    Plain,
    Reserved,
    Qualifier(Keywords),
    Type(TypeKind),
    Function(&'static Builtin),
    Layout,
    Precision,
    /// `coopmat`, which takes arguments in angle brackets.
    Cooperative,
    /// `attachmentEXT` and its kin.
    Attachment(Scalar),
    /// A word of `GL_EXT_spirv_intrinsics` that takes arguments.
    Intrinsic(Intrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Instruction,
    ExecutionMode,
    Decorate,
    StorageClass,
    Type,
    DecorateId,
}

pub struct Words(Vec<Word>);

impl Words {
    pub fn new(names: &Names, profile: &Profile) -> Self {
        let word = |text| match (classify(text).filter(|&(_, gate)| profile.allows(gate)), profile.stage) {
            (None, _) => Word::Plain,
            (Some((Word::Reserved, _)), Some(stage)) if profile.is_legacy() => match (text, stage) {
                ("attribute", Stage::Vertex) | ("varying", Stage::Fragment) => Word::Qualifier(Keywords::IN),
                ("varying", _) => Word::Qualifier(Keywords::OUT),
                _ => Word::Reserved,
            },
            (Some((word, _)), _) => word,
        };
        Self((0..names.count()).map(|index| word(&names[Name::new(index)])).collect())
    }

    #[inline]
    pub fn of(&self, name: Name) -> Word {
        self.0.get(name.index()).copied().unwrap_or(Word::Plain)
    }
}

/// What `text` is in the sources that the gate lets through.
pub fn classify(text: &str) -> Option<(Word, Gate)> {
    if !text.starts_with(|first: char| first.is_ascii_alphabetic()) || text.len() < 2 {
        return None;
    }
    let function = || library::find(text).map(|builtin| (Word::Function(builtin), builtin.gate));
    let ty = || numeric_type(text).or_else(|| texture_type(text)).map(|(kind, gate)| (Word::Type(kind), gate));
    keyword(text).or_else(function).or_else(ty)
}

fn keyword(text: &str) -> Option<(Word, Gate)> {
    use Keywords as K;
    let qualifier = |keywords, gate| (Word::Qualifier(keywords), gate);
    let extended = |keywords, features| qualifier(keywords, Gate::with(features));
    let intrinsic = |kind| (Word::Intrinsic(kind), Gate::with(Features::INTRINSICS));
    let attachment = |scalar| (Word::Attachment(scalar), Gate::with(Features::TILE_IMAGE));
    let (open, memory, rays) = (Gate::OPEN, Gate::since(420, 310), Features::RAY_TRACING | Features::RAY_QUERY);
    Some(match text {
        "in" => qualifier(K::IN, open),
        "out" => qualifier(K::OUT, open),
        "inout" => qualifier(K::IN | K::OUT, open),
        "const" => qualifier(K::CONST, open),
        "uniform" => qualifier(K::UNIFORM, open),
        "buffer" => qualifier(K::BUFFER, Gate::since(430, 310)),
        "shared" => qualifier(K::SHARED, open),
        "flat" => qualifier(K::FLAT, open),
        "smooth" => qualifier(K::SMOOTH, open),
        "noperspective" => qualifier(K::NO_PERSPECTIVE, Gate::DESKTOP),
        "centroid" => qualifier(K::CENTROID, open),
        "sample" => qualifier(K::SAMPLE, Gate::since(400, 320)),
        "patch" => qualifier(K::PATCH, Gate::since(400, 320)),
        "invariant" => qualifier(K::INVARIANT, open),
        "precise" => qualifier(K::PRECISE, Gate::since(400, 320)),
        "lowp" | "mediump" => qualifier(K::RELAXED, open),
        "highp" => qualifier(K::HIGH, open),
        "coherent" => qualifier(K::COHERENT, memory),
        "volatile" => qualifier(K::VOLATILE, memory),
        "restrict" => qualifier(K::RESTRICT, memory),
        "readonly" => qualifier(K::READ_ONLY, memory),
        "writeonly" => qualifier(K::WRITE_ONLY, memory),
        // Each is implied by plain `coherent`.
        "devicecoherent" | "queuefamilycoherent" | "workgroupcoherent" | "subgroupcoherent" | "nonprivate" => {
            extended(K::COHERENT, Features::MEMORY_SCOPES)
        }
        "shadercallcoherent" => extended(K::COHERENT, Features::RAY_TRACING),
        "nontemporal" => extended(K::HINT, Features::NON_TEMPORAL),
        "subgroupuniformEXT" => extended(K::HINT, Features::UNIFORM_HINT),
        "nonuniformEXT" => extended(K::NON_UNIFORM, Features::NON_UNIFORM),
        "pervertexEXT" => extended(K::PER_VERTEX, Features::BARYCENTRICS),
        "perprimitiveEXT" => extended(K::PER_PRIMITIVE, Features::MESH),
        "taskPayloadSharedEXT" => extended(K::TASK_PAYLOAD, Features::MESH),
        "rayPayloadEXT" => extended(K::RAY_PAYLOAD, Features::RAY_TRACING),
        "rayPayloadInEXT" => extended(K::RAY_PAYLOAD_IN, Features::RAY_TRACING),
        "hitAttributeEXT" => extended(K::HIT_ATTRIBUTE, Features::RAY_TRACING),
        "callableDataEXT" => extended(K::CALLABLE_DATA, Features::RAY_TRACING),
        "callableDataInEXT" => extended(K::CALLABLE_DATA_IN, Features::RAY_TRACING),
        "spirv_by_reference" => extended(K::BY_REFERENCE, Features::INTRINSICS),
        "spirv_literal" => extended(K::LITERAL, Features::INTRINSICS),
        "spirv_instruction" => intrinsic(Intrinsic::Instruction),
        "spirv_execution_mode" | "spirv_execution_mode_id" => intrinsic(Intrinsic::ExecutionMode),
        "spirv_decorate" | "spirv_decorate_string" => intrinsic(Intrinsic::Decorate),
        "spirv_decorate_id" => intrinsic(Intrinsic::DecorateId),
        "spirv_storage_class" => intrinsic(Intrinsic::StorageClass),
        "spirv_type" => intrinsic(Intrinsic::Type),
        "tileImageEXT" => extended(K::TILE_IMAGE, Features::TILE_IMAGE),
        "attachmentEXT" => attachment(Scalar::F32),
        "iattachmentEXT" => attachment(Scalar::I32),
        "uattachmentEXT" => attachment(Scalar::U32),
        "layout" => (Word::Layout, open),
        "precision" => (Word::Precision, open),
        "coopmat" => (Word::Cooperative, Gate::with(Features::COOPERATIVE)),
        "void" => (Word::Type(TypeKind::Void), open),
        "sampler" => (Word::Type(TypeKind::Sampler(SamplerKind::Filtering)), open),
        "samplerShadow" => (Word::Type(TypeKind::Sampler(SamplerKind::Comparison)), open),
        "accelerationStructureEXT" => (Word::Type(TypeKind::AccelerationStructure), Gate::with(rays)),
        "rayQueryEXT" => (Word::Type(TypeKind::RayQuery), Gate::with(Features::RAY_QUERY)),
        "attribute" | "varying" | "common" | "partition" | "active" | "asm" | "class" | "union" | "enum"
        | "typedef" | "template" | "this" | "goto" | "inline" | "noinline" | "public" | "static" | "extern"
        | "external" | "interface" | "long" | "short" | "half" | "fixed" | "unsigned" | "superp" | "input"
        | "output" | "hvec2" | "hvec3" | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "filter" | "sizeof" | "cast"
        | "namespace" | "using" | "sampler3DRect" => (Word::Reserved, open),
        "atomic_uint" | "subroutine" | "resource" => (Word::Reserved, Gate::since(420, 300)),
        _ => return None,
    })
}

/// Scalars, vectors and matrices, such as `uint`, `int8_t`, `f16vec2` and `dmat3x4`.
fn numeric_type(text: &str) -> Option<(TypeKind, Gate)> {
    use Scalar::*;
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
    let (prefix, columns, rows) = match *text.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', rows] => (prefix, 1, size(rows)?),
        [ref prefix @ .., b'm', b'a', b't', both] => (prefix, size(both)?, size(both)?),
        [ref prefix @ .., b'm', b'a', b't', columns, b'x', rows] => (prefix, size(columns)?, size(rows)?),
        ref whole => (whole, 1, 1),
    };
    let sized = |features| Gate::with(features);
    let (scalar, gate) = match (prefix, rows == 1) {
        (b"float", true) | (b"", false) => (F32, Gate::OPEN),
        (b"int", true) | (b"i", false) => (I32, Gate::OPEN),
        (b"uint", true) | (b"u", false) => (U32, Gate::OPEN),
        (b"bool", true) | (b"b", false) => (Bool, Gate::OPEN),
        (b"double", true) | (b"d", false) => (F64, Gate { desktop: 400, ..sized(Features::F64) }),
        (b"int8_t", true) | (b"i8", false) => (I8, sized(Features::I8 | Features::STORAGE_8)),
        (b"uint8_t", true) | (b"u8", false) => (U8, sized(Features::I8 | Features::STORAGE_8)),
        (b"int16_t", true) | (b"i16", false) => (I16, sized(Features::I16 | Features::STORAGE_16)),
        (b"uint16_t", true) | (b"u16", false) => (U16, sized(Features::I16 | Features::STORAGE_16)),
        (b"float16_t", true) | (b"f16", false) => (F16, sized(Features::F16 | Features::STORAGE_16)),
        (b"int32_t", true) | (b"i32", false) => (I32, sized(Features::SIZED)),
        (b"uint32_t", true) | (b"u32", false) => (U32, sized(Features::SIZED)),
        (b"float32_t", true) | (b"f32", false) => (F32, sized(Features::SIZED)),
        (b"int64_t", true) | (b"i64", false) => (I64, sized(Features::I64)),
        (b"uint64_t", true) | (b"u64", false) => (U64, sized(Features::I64)),
        (b"float64_t", true) | (b"f64", false) => (F64, sized(Features::F64)),
        _ => return None,
    };
    (columns == 1 || scalar.is_float()).then_some((TypeKind::Matrix(scalar, columns, rows), gate))
}

/// Textures, such as `sampler2DArrayShadow`, `utexture3D`, `imageCube` and `subpassInputMS`.
fn texture_type(text: &str) -> Option<(TypeKind, Gate)> {
    const PREFIXES: [(&str, Scalar); 5] =
        [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32), ("i64", Scalar::I64), ("u64", Scalar::U64)];
    const DIMENSIONS: [(&str, Dimension); 6] = [
        ("1D", Dimension::D1),
        ("2DRect", Dimension::Rectangle),
        ("2D", Dimension::D2),
        ("3D", Dimension::D3),
        ("Cube", Dimension::Cube),
        ("Buffer", Dimension::Buffer),
    ];
    if text.len() < 7 || !matches!(text.as_bytes()[0], b's' | b't' | b'i' | b'u') {
        return None;
    }
    let (scalar, family, mut rest) = PREFIXES.iter().find_map(|&(prefix, scalar)| {
        let rest = text.strip_prefix(prefix)?;
        let family =
            ["sampler", "texture", "image", "subpassInput"].into_iter().find(|family| rest.starts_with(family))?;
        Some((scalar, family, &rest[family.len()..]))
    })?;
    let mut take = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
    let dimension = match family {
        "subpassInput" => Dimension::Subpass,
        _ => DIMENSIONS.iter().find(|(part, _)| take(part))?.1,
    };
    let multisampled = matches!(dimension, Dimension::D2 | Dimension::Subpass) && take("MS");
    let arrayed = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube) && take("Array");
    let can_compare = !multisampled && !matches!(dimension, Dimension::D3 | Dimension::Buffer) && scalar == Scalar::F32;
    let class = match family {
        "sampler" if can_compare && take("Shadow") => ImageClass::Depth,
        "image" => ImageClass::Storage(TexelFormat::Unknown, Access::ReadWrite),
        _ => ImageClass::Sampled,
    };
    let gate = match (dimension, arrayed) {
        _ if scalar.bits() == 64 => (family == "image").then_some(Gate::with(Features::IMAGE_I64))?,
        (Dimension::D1 | Dimension::Rectangle, _) => Gate::DESKTOP,
        _ if family == "image" && multisampled => Gate::DESKTOP,
        (Dimension::Buffer, _) => Gate::since(0, 320),
        (_, true) if multisampled || dimension == Dimension::Cube => Gate::since(0, 320),
        _ => Gate::OPEN,
    };
    let image = Image { dimension, arrayed, multisampled, scalar, class };
    rest.is_empty()
        .then_some((if family == "sampler" { TypeKind::Combined(image) } else { TypeKind::Image(image) }, gate))
}
