// Loops that look harmless and stay scalar, and one that vectorizes.
#include <vector>

struct Particle {
  float position[3], velocity[3], colour[4];
  float mass, radius, charge, drag, age;
};

struct Swarm {
  int count;
  int *hits;
  void reward(int bonus);
};

void Swarm::reward(int bonus) {
  for (int i = 0; i < count; ++i)
    hits[i] += bonus;
}

void age(std::vector<Particle> &particles, float seconds) {
  for (Particle &particle : particles)
    particle.age += seconds;
}

float energy(const std::vector<float> &speeds) {
  float total = 0;
  for (const float speed : speeds)
    total += speed * speed;
  return total;
}

void damp(std::vector<float> &speeds) {
  for (float &speed : speeds)
    speed *= 0.99f;
}
