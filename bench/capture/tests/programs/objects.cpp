// A C++ program that does little but allocate, for the estimate of CPU time.
#include <map>
#include <memory>
#include <string>
#include <vector>

int main() {
    std::map<unsigned, std::shared_ptr<std::vector<std::string>>> table;
    unsigned key = 1;
    for (int i = 0; i < 600000; i++) {
        key = key * 1664525 + 1013904223;
        auto words = std::make_shared<std::vector<std::string>>();
        for (unsigned length = 8; length < 48; length += 10) words->emplace_back(length, 'a');
        table[key >> 20] = words;
    }
    return table.empty() ? 1 : 0;
}
