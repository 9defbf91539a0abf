package demo

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const shipPictures = 512

// writeShips writes a folder with pictures of the sea, and a CSV that says
// which show a ship.
func writeShips(folder string) error {
	if err := os.MkdirAll(filepath.Join(folder, "train"), 0o755); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(2, 2))
	manifest := []byte("ImageId,HasShip\n")
	for range shipPictures {
		name := fmt.Sprintf("%09x.jpg", random.Uint64()>>28)
		hasShip := random.IntN(2)
		encoded, err := encodeJPEG(sea(random, hasShip == 1))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, "train", name), encoded, 0o644); err != nil {
			return err
		}
		manifest = fmt.Appendf(manifest, "%s,%d\n", name, hasShip)
	}
	return os.WriteFile(filepath.Join(folder, "labels.csv"), manifest, 0o644)
}

// sea draws water. Only a ship brings much red into it, so a tiny network can tell.
func sea(random *rand.Rand, hasShip bool) *image.RGBA {
	width := between(random, 96, 128)
	height := between(random, 96, 128)
	top := near(random, color.RGBA{20, 105, 160, 255}, 6)
	bottom := near(random, color.RGBA{10, 60, 115, 255}, 6)
	picture := gradient(width, height, top, bottom)
	for range 14 {
		wave := somewhere(random, picture.Rect, between(random, 8, 22), 2)
		paint(picture, wave, ellipse, near(random, color.RGBA{40, 130, 185, 255}, 10))
	}
	if hasShip {
		length := between(random, 56, 84)
		ship := somewhere(random, picture.Rect.Inset(4), length, length*2/3)
		deck := ship.Max.Y - length/4
		hull := func(x, y int) bool { return 5*max(x, -x) <= 4*unit-y }
		red := near(random, color.RGBA{230, 75, 45, 255}, 20)
		paint(picture, image.Rect(ship.Min.X, deck, ship.Max.X, ship.Max.Y), hull, red)
		sail := image.Rect(ship.Min.X+length/6, ship.Min.Y, ship.Max.X-length/6, deck-1)
		paint(picture, sail, triangle, color.RGBA{248, 244, 232, 255})
	}
	return picture
}
