// Six everyday uses of Eigen, each of which instantiates much of it.
#include <Eigen/Dense>

using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;

MatrixXf product(const MatrixXf &a, const MatrixXf &b) { return a * b; }

VectorXf layer(const MatrixXf &weights, const VectorXf &x, const VectorXf &bias) {
  return (weights * x + bias).cwiseMax(0.0F);
}

VectorXf softmax(const VectorXf &x) {
  const VectorXf raised = (x.array() - x.maxCoeff()).exp();
  return raised / raised.sum();
}

MatrixXd centered(const MatrixXd &samples) { return samples.rowwise() - samples.colwise().mean(); }

VectorXd solve(const MatrixXd &a, const VectorXd &b) { return a.partialPivLu().solve(b); }

Eigen::Matrix4f relative(const Eigen::Matrix4f &from, const Eigen::Matrix4f &to) {
  return from.inverse() * to;
}
