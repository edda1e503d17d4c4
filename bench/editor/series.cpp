// Ordinary C++ with standard headers: a few array loops among containers and streams.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <string>
#include <vector>

float mean(const std::vector<float> &samples) {
  float total = 0;
  for (const float sample : samples)
    total += sample;
  return total / samples.size();
}

void scale(std::vector<float> &samples, float factor) {
  for (float &sample : samples)
    sample *= factor;
}

float median(std::vector<float> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

int main() {
  std::map<std::string, std::vector<float>> series;
  std::string name;
  for (float value = 0; std::cin >> name >> value;)
    series[name].push_back(value);
  for (auto &[label, samples] : series) {
    scale(samples, 1000);
    std::cout << label << ' ' << mean(samples) << ' ' << median(samples) << '\n';
  }
}
