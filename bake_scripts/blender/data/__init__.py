"""Reading and writing single data-blocks: meshes, images, node trees and custom properties."""
