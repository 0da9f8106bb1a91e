package text

import "strings"

// Nearest finds the candidate that word is most likely a slip for.
func Nearest(word string, candidates []string) (nearest string, found bool) {
	want := []rune(strings.ToLower(word))
	best := min(len(want)/3+1, 3) + 1
	for _, candidate := range candidates {
		if have := []rune(strings.ToLower(candidate)); len(have)-len(want) < best {
			if distance := editDistance(want, have); distance < best {
				best, nearest, found = distance, candidate, true
			}
		}
	}
	return nearest, found
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
