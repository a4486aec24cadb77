"""Our tab in the sidebar of the 3D viewport."""


class SidebarPanel:
    """Mixin for the panels in our tab. They appear by `bl_order`, and then as they were registered."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Directional AO"
