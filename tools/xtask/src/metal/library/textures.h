// Textures and samplers, which are only declared.
namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

struct sampler {};
struct bias { explicit bias(float); };
struct level { explicit level(float); };
struct min_lod_clamp { explicit min_lod_clamp(float); };
struct gradient2d { gradient2d(float2, float2); };
struct gradient3d { gradient3d(float3, float3); };
struct gradientcube { gradientcube(float3, float3); };

// `Place` is a coordinate and perhaps a layer, and `Offset` is empty for a cube.
#define M_LIST(...) __VA_ARGS__
#define M_SAMPLED const requires(A == access::sample)
#define M_SAMPLE(name, Result, Place, Gradient, Offset) \
    Result name(sampler, M_LIST Place M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, bias M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, level M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, Gradient M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, min_lod_clamp M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, bias, min_lod_clamp M_LIST Offset) M_SAMPLED; \
    Result name(sampler, M_LIST Place, Gradient, min_lod_clamp M_LIST Offset) M_SAMPLED;
#define M_LEVELS(Coordinate) \
    float calculate_clamped_lod(sampler, Coordinate) M_SAMPLED; \
    float calculate_unclamped_lod(sampler, Coordinate) M_SAMPLED; \
    uint get_num_mip_levels() const; \
    uint get_width(uint level = 0) const; \
    uint get_height(uint level = 0) const;
#define M_READ(Result, ...) Result read(__VA_ARGS__) const requires(A != access::write);
#define M_WRITABLE const requires(A == access::write || A == access::read_write)
#define M_ATOMIC_TEXEL(name, ...) vec<T, 4> atomic_##name(__VA_ARGS__, vec<T, 4>) M_WRITABLE;
#define M_TEXELS(...) \
    vec<T, 4> read(__VA_ARGS__, uint level = 0) const requires(A != access::write); \
    void write(vec<T, 4>, __VA_ARGS__, uint level = 0) M_WRITABLE; \
    void fence() requires(A == access::read_write); \
    vec<T, 4> atomic_load(__VA_ARGS__) M_WRITABLE; \
    void atomic_store(__VA_ARGS__, vec<T, 4>) M_WRITABLE; \
    void atomic_min(__VA_ARGS__, vec<T, 4>) M_WRITABLE; \
    void atomic_max(__VA_ARGS__, vec<T, 4>) M_WRITABLE; \
    bool atomic_compare_exchange_weak(__VA_ARGS__, vec<T, 4>*, vec<T, 4>) M_WRITABLE; \
    M_ATOMIC_TEXEL(exchange, __VA_ARGS__) M_ATOMIC_TEXEL(fetch_add, __VA_ARGS__) M_ATOMIC_TEXEL(fetch_sub, __VA_ARGS__) \
    M_ATOMIC_TEXEL(fetch_min, __VA_ARGS__) M_ATOMIC_TEXEL(fetch_max, __VA_ARGS__) M_ATOMIC_TEXEL(fetch_and, __VA_ARGS__) \
    M_ATOMIC_TEXEL(fetch_or, __VA_ARGS__) M_ATOMIC_TEXEL(fetch_xor, __VA_ARGS__)
#define M_LAYERS uint get_array_size() const;
#define M_TEXTURE(name, usual) template <class T, access A = access::usual> struct name

#define M_COLOR(Place, Gradient, Offset) \
    using texel = vec<T, 4>; \
    M_SAMPLE(sample, texel, Place, Gradient, Offset) \
    texel gather(sampler, M_LIST Place M_LIST Offset, component = component::x) M_SAMPLED;
#define M_DEPTH(Place, Gradient, Offset) \
    M_SAMPLE(sample, T, Place, Gradient, Offset) \
    M_SAMPLE(sample_compare, T, (M_LIST Place, float), Gradient, Offset) \
    vec<T, 4> gather(sampler, M_LIST Place M_LIST Offset) M_SAMPLED; \
    vec<T, 4> gather_compare(sampler, M_LIST Place, float M_LIST Offset) M_SAMPLED;
#define M_FLAT (, int2 = int2(0))
#define M_MULTISAMPLED uint get_width() const; uint get_height() const; uint get_num_samples() const;

M_TEXTURE(texture_buffer, read) { M_TEXELS(uint) uint get_width() const; };
M_TEXTURE(texture1d, sample) {
    M_TEXELS(uint)
    vec<T, 4> sample(sampler, float) M_SAMPLED;
    uint get_width() const;
    uint get_num_mip_levels() const;
};
M_TEXTURE(texture1d_array, sample) {
    M_TEXELS(uint, uint) M_LAYERS
    vec<T, 4> sample(sampler, float, uint) M_SAMPLED;
    uint get_width() const;
    uint get_num_mip_levels() const;
};
M_TEXTURE(texture2d, sample) { M_COLOR((float2), gradient2d, M_FLAT) M_LEVELS(float2) M_TEXELS(uint2) };
M_TEXTURE(texture2d_array, sample) { M_COLOR((float2, uint), gradient2d, M_FLAT) M_LEVELS(float2) M_TEXELS(uint2, uint) M_LAYERS };
M_TEXTURE(texturecube, sample) { M_COLOR((float3), gradientcube, ()) M_LEVELS(float3) M_TEXELS(uint2, uint) };
M_TEXTURE(texturecube_array, sample) { M_COLOR((float3, uint), gradientcube, ()) M_LEVELS(float3) M_TEXELS(uint2, uint, uint) M_LAYERS };
M_TEXTURE(texture3d, sample) {
    using texel = vec<T, 4>;
    M_SAMPLE(sample, texel, (float3), gradient3d, (, int3 = int3(0))) M_LEVELS(float3) M_TEXELS(uint3)
    uint get_depth(uint level = 0) const;
};
M_TEXTURE(texture2d_ms, read) { vec<T, 4> read(uint2, uint) const; M_MULTISAMPLED };
M_TEXTURE(texture2d_ms_array, read) { vec<T, 4> read(uint2, uint, uint) const; M_MULTISAMPLED M_LAYERS };
M_TEXTURE(depth2d, sample) { M_DEPTH((float2), gradient2d, M_FLAT) M_LEVELS(float2) M_READ(T, uint2, uint level = 0) };
M_TEXTURE(depth2d_array, sample) { M_DEPTH((float2, uint), gradient2d, M_FLAT) M_LEVELS(float2) M_READ(T, uint2, uint, uint level = 0) M_LAYERS };
M_TEXTURE(depthcube, sample) { M_DEPTH((float3), gradientcube, ()) M_LEVELS(float3) };
M_TEXTURE(depthcube_array, sample) { M_DEPTH((float3, uint), gradientcube, ()) M_LEVELS(float3) M_LAYERS };
M_TEXTURE(depth2d_ms, read) { M_READ(T, uint2, uint) M_MULTISAMPLED };
M_TEXTURE(depth2d_ms_array, read) { M_READ(T, uint2, uint, uint) M_MULTISAMPLED M_LAYERS };

}
