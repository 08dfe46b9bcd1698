// What ray queries and ray pipelines share.

struct RayDesc {
    float3 Origin;
    float TMin;
    float3 Direction;
    float TMax;
};

typedef uint RAY_FLAG;
static const uint RAY_FLAG_NONE = 0, RAY_FLAG_FORCE_OPAQUE = 0x1, RAY_FLAG_FORCE_NON_OPAQUE = 0x2,
    RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH = 0x4, RAY_FLAG_SKIP_CLOSEST_HIT_SHADER = 0x8,
    RAY_FLAG_CULL_BACK_FACING_TRIANGLES = 0x10, RAY_FLAG_CULL_FRONT_FACING_TRIANGLES = 0x20,
    RAY_FLAG_CULL_OPAQUE = 0x40, RAY_FLAG_CULL_NON_OPAQUE = 0x80, RAY_FLAG_FORCE_OMM_2_STATE = 0x400;
[[vk::ext_capability(/* RayTraversalPrimitiveCullingKHR */ 4478)]]
static const uint RAY_FLAG_SKIP_TRIANGLES = 0x100, RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES = 0x200;

static const uint HIT_KIND_TRIANGLE_FRONT_FACE = 254, HIT_KIND_TRIANGLE_BACK_FACE = 255;
