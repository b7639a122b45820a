#!/usr/bin/env bash
# planczos walsh: its answers, the files that people write, and those that it must refuse.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

# The powers of 3 run through GF(256), so inverses pair up from the two ends of their list.
write_aes() {
  local powers=(1) inverse=(0) i x
  for ((i = 1; i <= 255; i++)); do
    x=${powers[i - 1]}
    powers[i]=$((x ^ x << 1 ^ (x & 0x80 ? 0x11b : 0)))
  done
  for ((i = 0; i < 255; i++)); do inverse[powers[i]]=${powers[255 - i]}; done
  for x in "${inverse[@]}"; do
    x=$((x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4))
    printf '0x%02x,\n' $(((x ^ x >> 8 ^ 0x63) & 0xff))
  done >aes.txt
}

prints() { # OUTPUT TEXT OPTIONS...
  printf %b "$2" >f
  exits 0 "$planczos" walsh f "${@:3}"
  [ "$(cat out)" = "$(printf %b "$1")" ] || { echo "for '$2':" && cat out && false; }
}

refuses() { # MESSAGE TEXT OPTIONS...
  printf %b "$2" >f
  exits 2 "$planczos" walsh f "${@:3}"
  has err "f: $1"
  [ ! -s out ]
}

aes_on() { # DEVICE
  write_aes
  [ "$(sed -n 84p aes.txt)" = 0xed, ]
  exits 0 "$planczos" walsh --sbox aes.txt --device "$1" --spectrum
  has err 'an S-box from 8 to 8 bits'
  [ "$(head -n 1 out)" = 'nonlinearity: 112' ]
  [ "$(grep -c '^spectrum [0-9]*: 0 ' out)" -eq 255 ] # every component is balanced
}

test_aes_on_the_cpu() { aes_on cpu; }

test_aes_on_the_gpu() {
  need_gpu
  aes_on gpu
}

test_one_answer_under_mpirun_and_nothing_else_when_quiet() {
  write_aes
  exits 0 on_ranks 2 walsh --sbox aes.txt -q
  [ "$(cat out)" = 'nonlinearity: 112' ]
  [ ! -s err ]
}

test_truth_tables_as_people_save_them() {
  local text
  for text in '00010111\n' '\xef\xbb\xbf0001\r\n0111\r\n\r\n' '# majority\r0 0 0 1\r0\t1\t1\t1' \
    '[0, 0, 0, 1,\n 0, 1, 1, 1]  # of 3 bits' '"0";"0";"0";"1";"0";"1";"1";"1"' \
    '/* 1 **/ f = (0001 // 1\n0111);'; do
    prints 'nonlinearity: 2\nspectrum: 0 4 4 0 4 0 0 -4' "$text" --spectrum
  done
  prints 'nonlinearity: 0' 01
}

test_sboxes_as_people_save_them() {
  local text spectra='spectrum 1: 2 -2 -2 -2\nspectrum 2: 0 0 4 0\nspectrum 3: -2 -2 2 -2'
  for text in '1 0 2 2' '\xef\xbb\xbf01,00\r\n0x02,0X2,\r\n' \
    '// 2 bits\nconst uint8_t s[4] = {0x1, 0/* 3 */, 2,2};\n'; do
    prints "nonlinearity: 0\n$spectra" "$text" --sbox --spectrum
  done
  prints 'nonlinearity: 4' '12 5 6 11 9 0 010 13 3 14 15 8 4 7 1 2' --sbox # PRESENT
}

test_bad_truth_tables() {
  refuses 'line 1: there are no values' '# nothing\n'
  refuses 'line 1: there is just one value' '1'
  refuses 'line 2: the values end after 6; expected a power of two, such as 4 or 8' '0101\r\n01\r\n\r\n'
  refuses "line 2: '2' is not 0 or 1; for a list of values, pass --sbox" '01\n21\n'
  refuses "line 1: '-' is not 0 or 1" '1 -1 1 1'
  refuses "line 1: expected values, not 'truth table 1'" 'truth table 1\n011'
  refuses 'line 2: the comment never ends' '01\n/*/ 10\n'
  refuses 'line 1: the text is not ASCII or UTF-8' '\xff\xfe0\x001\x00'
  refuses 'line 1: byte 0x00 is out of place' '0\x001\x00'
}

test_bad_sboxes() {
  refuses "line 2: '7c' is not decimal; hex values need 0x" '0\n63 7c 77' --sbox
  refuses "line 1: '-1' is not a decimal or 0x number" '0 -1' --sbox
  refuses "line 1: '1.5' is not a decimal or 0x number" '0 1.5' --sbox
  refuses "line 1: '0x' is not a decimal or 0x number" '0x 1' --sbox
  refuses "line 1: '4294967296' has more than 32 bits" '0 4294967296' --sbox
  refuses "line 1: '$(printf %040d 0)...' is too long" "$(printf %064d 0)" --sbox
  refuses 'line 2: a cell is empty' ',,,\n0,,,1\n2,,,3\n' --sbox
  refuses 'line 3: the values end after 3' '0\n1\n2\n' --sbox
}

test_files_that_cannot_be_read() {
  exits 2 "$planczos" walsh missing
  has err 'missing: cannot open'
  exits 2 on_ranks 2 walsh .
  has err '.: cannot read'
}

run_tests
