// Compiles permutations of a shader on several threads, with the handles in smart pointers.

#include <polyshade.h>

#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

constexpr std::string_view SHADER = "#version 450\nlayout(local_size_x = WIDTH) in;\nvoid main() {}\n";

static std::string compile(int width) {
    std::unique_ptr<PolyshadeOptions, void (*)(PolyshadeOptions *)> options(polyshade_options_new(), polyshade_options_free);
    polyshade_options_set(options.get(), "define", ("WIDTH=" + std::to_string(width)).c_str());
    std::unique_ptr<PolyshadeResult, void (*)(PolyshadeResult *)> result(
        polyshade_compile("empty.comp", SHADER.data(), SHADER.size(), "wgsl", options.get()), polyshade_result_free);
    auto text = static_cast<const char *>(polyshade_result_bytes(result.get()));
    return text ? text : polyshade_result_log(result.get());
}

int main() {
    std::vector<std::pair<int, std::future<std::string>>> jobs;
    for (int width : {32, 64, 128, 256}) jobs.emplace_back(width, std::async(std::launch::async, compile, width));
    for (auto &[width, job] : jobs) {
        std::string wgsl = job.get();
        std::cout << wgsl;
        if (wgsl.find("@workgroup_size(" + std::to_string(width)) == std::string::npos) return 1;
    }
}
