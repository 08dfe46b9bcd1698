// Runs a kernel on the buffers in standard input, and writes them to standard output.
extern "C" long read(int, void*, size_t);
extern "C" long write(int, const void*, size_t);
extern "C" void* aligned_alloc(size_t, size_t);
extern "C" int atoi(const char*);
extern "C" int pthread_create(size_t*, const void*, void* (*)(void*), void*);
extern "C" int pthread_join(size_t, void**);
extern "C" int sem_init(void*, int, uint);
extern "C" int sem_post(void*);
extern "C" int sem_wait(void*);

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

// Threads that meet take turns, each running to its next barrier, so a run always gives the same result.
struct Thread {
    alignas(16) char turn[64];
    Invocation invocation;
    void (*invoke)(Invocation&);
    Thread* next;
    size_t id;
    bool is_done;

    void hand_on() {
        Thread* other = next;
        while (other->is_done && other != this) other = other->next;
        sem_post(other->turn);
    }
};

inline thread_local Thread* current;

inline void* live(void* self) {
    current = (Thread*)self;
    sem_wait(current->turn);
    current->invoke(current->invocation);
    current->is_done = true;
    current->hand_on();
    return nullptr;
}

inline void run_in_turns(Thread* threads, uint count) {
    for (uint i = 0; i < count; i++) {
        threads[i].next = &threads[(i + 1) % count];
        sem_init(threads[i].turn, 0, 0);
        if (pthread_create(&threads[i].id, nullptr, live, &threads[i])) __builtin_trap();
    }
    sem_post(threads[0].turn);
    for (uint i = 0; i < count; i++) pthread_join(threads[i].id, nullptr);
}

// Workgroup memory starts with no particular contents.
template <class T> void soil(T& variable) {
    if (current->invocation.thread_index_in_threadgroup == 0) __builtin_memset(&variable, 1, sizeof variable);
}

// The input is the counts of workgroups, threads and buffers, then each buffer's size and bytes.
inline int run(void (*invoke)(Invocation&), bool meets) {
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
    uint count = threads.x * threads.y * threads.z;
    Thread* all = new Thread[count];
    for (uint group = 0; group < groups.x * groups.y * groups.z; group++) {
        for (uint index = 0; index < count; index++) {
            metal::uint3 outer = position(group, groups), inner = position(index, threads);
            all[index] = {{}, {buffers, groups, threads, outer, inner, outer * threads + inner, index}, invoke};
            current = &all[index];
            if (!meets) invoke(current->invocation);
        }
        if (meets) run_in_turns(all, count);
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

inline void metal::threadgroup_barrier(mem_flags) {
    harness::current->hand_on();
    sem_wait(harness::current->turn);
}
