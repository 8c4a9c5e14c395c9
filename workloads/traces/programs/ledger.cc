// What clang compiles for its trace: a small ledger that leans on the standard library's templates.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

template <typename Key, typename Amount> class ledger {
    struct entry {
        Key account;
        std::variant<Amount, std::string> value;
    };
    std::vector<std::unique_ptr<entry>> entries;
    std::unordered_map<Key, std::set<Amount>> amounts;

  public:
    void book(const Key &account, Amount amount) {
        entries.push_back(std::make_unique<entry>(entry{account, amount}));
        amounts[account].insert(amount);
    }

    std::string report(const std::function<bool(const Key &)> &wanted) {
        std::stable_sort(entries.begin(), entries.end(), [](auto &a, auto &b) { return a->account < b->account; });
        std::map<Key, Amount> totals;
        for (auto &[account, each] : amounts)
            if (wanted(account)) totals[account] = std::accumulate(each.begin(), each.end(), Amount{});
        std::ostringstream text;
        for (auto &each : entries) std::visit([&](auto &value) { text << value << ' '; }, each->value);
        for (auto &[account, total] : totals) text << account << ": " << total << '\n';
        return text.str();
    }
};

template class ledger<std::string, double>;
