// Runs a kernel on the buffers in standard input, and writes them to standard output.
extern "C" long read(int, void*, size_t);
extern "C" long write(int, const void*, size_t);
extern "C" void* aligned_alloc(size_t, size_t);
extern "C" int atoi(const char*);

namespace harness {

// The bytes on either side of a buffer, which a kernel must not touch.
constexpr size_t guard = 4096;

struct Buffer {
    char* bytes;
    uint size;
    template <class T> operator T*() const { return reinterpret_cast<T*>(bytes); }
};

template <class T> struct Argument { static T from(Buffer buffer) { return buffer; } };
template <class T> struct Argument<T&> { static T& from(Buffer buffer) { return *reinterpret_cast<T*>(buffer.bytes); } };

inline void receive(void* into, size_t size) {
    for (long count; size && (count = read(0, into, size)) > 0; size -= count) into = (char*)into + count;
}

struct Invocation {
    Buffer* buffers;
    metal::uint3 threadgroups_per_grid, threads_per_threadgroup, threadgroup_position_in_grid;
    metal::uint3 thread_position_in_threadgroup, thread_position_in_grid;
    uint thread_index_in_threadgroup;
};

inline metal::uint3 position(uint index, metal::uint3 size) {
    return metal::uint3(index % size.x, index / size.x % size.y, index / size.x / size.y);
}

// The input is the counts of workgroups, threads and buffers, then each buffer's size and bytes.
inline int run(void (*invoke)(Invocation&)) {
#ifdef __SSE__
    // Apple's GPUs flush subnormal numbers to zero.
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
    uint header[7];
    receive(header, sizeof header);
    Buffer buffers[64];
    for (uint i = 0; i < header[6]; i++) {
        receive(&buffers[i].size, 4);
        size_t whole = (buffers[i].size / guard + 3) * guard;
        buffers[i].bytes = (char*)__builtin_memset(aligned_alloc(guard, whole), 0, whole) + guard;
        receive(buffers[i].bytes, buffers[i].size);
    }
    metal::uint3 groups(header[0], header[1], header[2]), threads(header[3], header[4], header[5]);
    for (uint group = 0; group < groups.x * groups.y * groups.z; group++) {
        for (uint index = 0; index < threads.x * threads.y * threads.z; index++) {
            metal::uint3 outer = position(group, groups), inner = position(index, threads);
            Invocation invocation = {buffers, groups, threads, outer, inner, outer * threads + inner, index};
            invoke(invocation);
        }
    }
    for (uint i = 0; i < header[6]; i++) {
        for (size_t at = 0; at < guard; at++) {
            if (buffers[i].bytes[buffers[i].size + at] || buffers[i].bytes[-1 - long(at)]) return 3;
        }
        for (size_t sent = 0; sent < buffers[i].size;) sent += write(1, buffers[i].bytes + sent, buffers[i].size - sent);
    }
    return 0;
}

}
