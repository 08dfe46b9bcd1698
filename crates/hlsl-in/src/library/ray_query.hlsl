// `RayQuery`. The numbers are the opcodes of SPV_KHR_ray_query.

typedef uint COMMITTED_STATUS, CANDIDATE_TYPE, RAYQUERY_FLAG;
static const uint COMMITTED_NOTHING = 0, COMMITTED_TRIANGLE_HIT = 1, COMMITTED_PROCEDURAL_PRIMITIVE_HIT = 2;
static const uint CANDIDATE_NON_OPAQUE_TRIANGLE = 0, CANDIDATE_PROCEDURAL_PRIMITIVE = 1;
static const uint RAYQUERY_FLAG_NONE = 0, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS = 1;

template <uint Opcode, typename R, typename Q> [[vk::ext_instruction(Opcode)]] R __query([[vk::ext_reference]] Q query);
template <uint Opcode, typename R, typename Q, typename A> [[vk::ext_instruction(Opcode)]]
R __query([[vk::ext_reference]] Q query, A operand);
template <typename Q> [[vk::ext_instruction(4473)]]
void __start_query([[vk::ext_reference]] Q query, RaytracingAccelerationStructure scene, uint flags, uint mask,
                   float3 origin, float least, float3 direction, float most);

#define POLYSHADE_HIT(type, name, opcode)                              \
    type Candidate##name() { return __query<opcode, type>(this, 0u); } \
    type Committed##name() { return __query<opcode, type>(this, 1u); }

template <uint Flags, uint QueryFlags = 0> struct [[polyshade::ray_query]] RayQuery {
    void TraceRayInline(RaytracingAccelerationStructure scene, uint flags, uint mask, RayDesc ray) {
        __start_query(this, scene, Flags | flags, mask, ray.Origin, ray.TMin, ray.Direction, ray.TMax);
    }
    void Abort() { __query<4474, void>(this); }
    void CommitProceduralPrimitiveHit(float t) { __query<4475, void>(this, t); }
    void CommitNonOpaqueTriangleHit() { __query<4476, void>(this); }
    bool Proceed() { return __query<4477, bool>(this); }
    uint CandidateType() { return __query<4479, uint>(this, 0u); }
    uint CommittedStatus() { return __query<4479, uint>(this, 1u); }
    float RayTMin() { return __query<6016, float>(this); }
    uint RayFlags() { return __query<6017, uint>(this); }
    float CandidateTriangleRayT() { return __query<6018, float>(this, 0u); }
    float CommittedRayT() { return __query<6018, float>(this, 1u); }
    POLYSHADE_HIT(uint, InstanceID, 6019)
    POLYSHADE_HIT(uint, InstanceIndex, 6020)
    POLYSHADE_HIT(uint, InstanceContributionToHitGroupIndex, 6021)
    POLYSHADE_HIT(uint, GeometryIndex, 6022)
    POLYSHADE_HIT(uint, PrimitiveIndex, 6023)
    POLYSHADE_HIT(float2, TriangleBarycentrics, 6024)
    POLYSHADE_HIT(bool, TriangleFrontFace, 6025)
    bool CandidateProceduralPrimitiveNonOpaque() { return !__query<6026, bool>(this); }
    POLYSHADE_HIT(float3, ObjectRayDirection, 6027)
    POLYSHADE_HIT(float3, ObjectRayOrigin, 6028)
    float3 WorldRayDirection() { return __query<6029, float3>(this); }
    float3 WorldRayOrigin() { return __query<6030, float3>(this); }
    POLYSHADE_HIT(float4x3, ObjectToWorld4x3, 6031)
    POLYSHADE_HIT(float4x3, WorldToObject4x3, 6032)
    float3x4 CandidateObjectToWorld3x4() { return transpose(CandidateObjectToWorld4x3()); }
    float3x4 CommittedObjectToWorld3x4() { return transpose(CommittedObjectToWorld4x3()); }
    float3x4 CandidateWorldToObject3x4() { return transpose(CandidateWorldToObject4x3()); }
    float3x4 CommittedWorldToObject3x4() { return transpose(CommittedWorldToObject4x3()); }
};
