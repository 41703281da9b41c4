// Package gp is two-output Gaussian-process regression, and the fusion of
// several kernels' predictions by Bayesian-inspired model averaging (BIMA).
//
// The outputs' covariance is K ⊗ B + I ⊗ D, where K is the input kernel, B the
// learnt task covariance and D the diagonal task noise. It is never formed:
// fitting diagonalises K, and prediction diagonalises B against D.
package gp
