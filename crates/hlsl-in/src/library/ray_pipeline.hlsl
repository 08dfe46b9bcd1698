// The intrinsics of the ray tracing stages. The numbers are those of SPV_KHR_ray_tracing.

struct BuiltInTriangleIntersectionAttributes {
    float2 barycentrics;
};

#define POLYSHADE_INPUT(type, name, built_in)                       \
    [[vk::ext_builtin_input(built_in)]] static const type __##name; \
    type name() { return __##name; }
POLYSHADE_INPUT(uint, InstanceIndex, 6)
POLYSHADE_INPUT(uint, PrimitiveIndex, 7)
POLYSHADE_INPUT(uint3, DispatchRaysIndex, 5319)
POLYSHADE_INPUT(uint3, DispatchRaysDimensions, 5320)
POLYSHADE_INPUT(float3, WorldRayOrigin, 5321)
POLYSHADE_INPUT(float3, WorldRayDirection, 5322)
POLYSHADE_INPUT(float3, ObjectRayOrigin, 5323)
POLYSHADE_INPUT(float3, ObjectRayDirection, 5324)
POLYSHADE_INPUT(float, RayTMin, 5325)
POLYSHADE_INPUT(float, RayTCurrent, 5326)
POLYSHADE_INPUT(uint, InstanceID, 5327)
POLYSHADE_INPUT(float4x3, ObjectToWorld4x3, 5330)
POLYSHADE_INPUT(float4x3, WorldToObject4x3, 5331)
POLYSHADE_INPUT(uint, HitKind, 5333)
POLYSHADE_INPUT(uint, RayFlags, 5351)
POLYSHADE_INPUT(uint, GeometryIndex, 5352)
float3x4 ObjectToWorld3x4() { return transpose(ObjectToWorld4x3()); }
float3x4 WorldToObject3x4() { return transpose(WorldToObject4x3()); }
float3x4 ObjectToWorld() { return ObjectToWorld3x4(); }
float3x4 WorldToObject() { return WorldToObject3x4(); }

[[vk::ext_instruction(4448)]] void IgnoreHit();
[[vk::ext_instruction(4449)]] void AcceptHitAndEndSearch();

template <typename P> [[vk::ext_instruction(4445)]]
void __trace(RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss,
             float3 origin, float least, float3 direction, float most, [[vk::ext_reference]] P payload);
template <typename P>
void TraceRay(RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss,
              RayDesc ray, inout P payload) {
    [[vk::ext_storage_class(/* RayPayloadKHR */ 5338)]] static P sent;
    sent = payload;
    __trace(scene, flags, mask, offset, stride, miss, ray.Origin, ray.TMin, ray.Direction, ray.TMax, sent);
    payload = sent;
}

template <typename D> [[vk::ext_instruction(4446)]] void __call(uint index, [[vk::ext_reference]] D data);
template <typename D> void CallShader(uint index, inout D data) {
    [[vk::ext_storage_class(/* CallableDataKHR */ 5328)]] static D sent;
    sent = data;
    __call(index, sent);
    data = sent;
}

[[vk::ext_instruction(5334)]] bool __report(float t, uint kind);
template <typename A> bool ReportHit(float t, uint kind, A attributes) {
    [[vk::ext_storage_class(/* HitAttributeKHR */ 5339)]] static A reported;
    reported = attributes;
    return __report(t, kind);
}
