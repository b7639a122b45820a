/* equal_up_to_scale PRIME A B: exits 0 if the two files hold nonzero multiples of one vector. */
#include <stdio.h>

#include <gmp.h>

int main(int argc, char **argv) {
  FILE *a = argc == 4 ? fopen(argv[2], "r") : NULL, *b = a ? fopen(argv[3], "r") : NULL;
  mpz_t p, x, y, x0, y0; /* x0 and y0 are the first entries that are not both zero */
  mpz_inits(p, x, y, x0, y0, NULL);
  int same = b && !mpz_set_str(p, argv[1], 10);
  while (same && mpz_inp_str(x, a, 10)) {
    same = mpz_inp_str(y, b, 10) != 0;
    if (!mpz_sgn(x0) && !mpz_sgn(y0)) mpz_set(x0, x), mpz_set(y0, y);
    mpz_mul(x, x, y0);
    mpz_submul(x, y, x0);
    same = same && mpz_divisible_p(x, p);
  }
  same = same && !mpz_inp_str(y, b, 10) && mpz_sgn(x0) && mpz_sgn(y0);
  mpz_clears(p, x, y, x0, y0, NULL);
  if (a) fclose(a);
  if (b) fclose(b);
  return !same;
}
