#version 450
// Doubles each number in a buffer.

layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] *= 2;
}
